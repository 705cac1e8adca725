import { isPointers } from "../turn-log.js";

/** The kinds of part that only a response has. Any other kind may be a prompt. */
const responseParts = [
  "tool",
  "reasoning",
  "step-start",
  "step-finish",
  "patch",
  "snapshot",
  "retry",
];

/**
 * Returns the function that follows the prompts and responses of OpenCode 1. It goes by what is
 * stored, since a `!` line and a compaction reach no hook for prompts.
 * @param {import("./sessions.js").Sessions} sessions
 * @returns {(event: import("@opencode-ai/sdk/v2").Event) => void}
 */
export function turnFollowerV1(sessions) {
  /** @type {Set<string>} The messages that hold a pointer, or with which OpenCode compacts and goes on. */
  const notThePersons = new Set();

  /** @param {import("@opencode-ai/sdk/v2").AssistantMessage} response */
  function followResponse({ id, sessionID, parentID, time, finish, error, summary }) {
    const turns = sessions.turnsOf(sessionID);
    if (!time.completed) {
      turns.begin(id);
      // Kilo gives each queued prompt a turn of its own, which may come well after the prompt.
      if (!notThePersons.has(parentID)) turns.withhold();
    } else if (finish === "stop" && !error && !summary) turns.conclude(id);
  }

  /** @param {import("@opencode-ai/sdk/v2").Part} part */
  function followPart(part) {
    const { sessionID, messageID } = part;
    const turns = sessions.turnsOf(sessionID);
    if (turns.isLatest(messageID)) {
      const isSaid = part.type === "text" && !part.synthetic && !part.ignored;
      if (isSaid) turns.write(messageID, part.id, part.text);
    } else if (isAutomaticCompaction(part)) {
      notThePersons.add(messageID);
    } else if (!responseParts.includes(part.type)) {
      const isMarked = part.type === "text" && part.metadata?.agentRelay === true;
      const fromRelay = isMarked && isPointers(part.text);
      if (fromRelay) notThePersons.add(messageID);
      sessions.prompted(sessionID, fromRelay);
    }
  }

  return ({ type, properties }) => {
    if (type === "message.part.updated") followPart(properties.part);
    if (type === "message.updated" && properties.info.role === "assistant") {
      followResponse(properties.info);
    }
  };
}

/** @param {import("@opencode-ai/sdk/v2").Part} part */
function isAutomaticCompaction(part) {
  if (part.type === "compaction") return part.auto;
  return part.type === "text" && part.synthetic && part.metadata?.compaction_continue;
}

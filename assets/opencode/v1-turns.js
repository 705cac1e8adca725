import { isPointers } from "../turn-log.js";

/** The kinds of part that only a response has. Any other kind may be a prompt. */
const responseParts = ["tool", "reasoning", "step-start", "step-finish", "patch", "snapshot", "retry"];

/**
 * Follows the prompts and responses of OpenCode 1. It goes by the stored parts, since a `!` line and
 * a compaction reach no hook for prompts.
 * @param {import("./sessions.js").Sessions} sessions
 * @param {import("@opencode-ai/sdk/v2").Event} event
 */
export function followTurnsV1(sessions, { type, properties }) {
  if (type === "message.updated" && properties.info.role === "assistant") {
    const { id, sessionID, time, finish, error, summary } = properties.info;
    const turns = sessions.turnsOf(sessionID);
    if (!time.completed) turns.begin(id);
    else if (finish === "stop" && !error && !summary) turns.conclude(id);
  } else if (type === "message.part.updated") {
    const { part } = properties;
    const turns = sessions.turnsOf(part.sessionID);
    if (turns.isLatest(part.messageID)) {
      const isSaid = part.type === "text" && !part.synthetic && !part.ignored;
      if (isSaid) turns.write(part.messageID, part.id, part.text);
    } else if (!responseParts.includes(part.type) && !isAutomaticCompaction(part)) {
      const isMarked = part.type === "text" && part.metadata?.agentRelay === true;
      sessions.prompted(part.sessionID, isMarked && isPointers(part.text));
    }
  }
}

/** @param {import("@opencode-ai/sdk/v2").Part} part */
function isAutomaticCompaction(part) {
  if (part.type === "compaction") return part.auto;
  return part.type === "text" && part.synthetic && part.metadata?.compaction_continue;
}

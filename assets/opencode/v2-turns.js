import { isPointers } from "../turn-log.js";

/** @typedef {import("./v2.js").EventsV2 extends AsyncIterable<infer Event> ? Event : never} EventV2 */

/**
 * Returns the function that follows the prompts and responses of OpenCode 2. A prompt may wait in
 * the inbox for a later turn, so it counts from when it is delivered.
 * @param {import("./sessions.js").Sessions} sessions
 * @returns {(event: EventV2) => void}
 */
export function turnFollowerV2(sessions) {
  /** @type {Set<string>} The items in the inboxes that are relay's. */
  const pointers = new Set();
  return ({ type, data }) => {
    switch (type) {
      case "session.inbox.enqueued": {
        const { item } = data;
        const isMarked = item.type === "user" && item.payload.metadata?.agentRelay === true;
        if (isMarked && isPointers(item.payload.text)) pointers.add(data.inboxID);
        return;
      }
      case "session.inbox.cancelled":
        return void pointers.delete(data.inboxID);
      case "session.inbox.delivered":
        // A plugin that was loaded in the middle of a turn has not seen who began it.
        return sessions.prompted(
          data.sessionID,
          pointers.delete(data.inboxID) && sessions.isBusy(data.sessionID),
        );
      case "session.shell.started":
      case "session.shell.ended":
      case "session.skill.activated":
      case "session.synthetic":
        return sessions.turnsOf(data.sessionID).withhold();
      case "session.step.started":
        return sessions.turnsOf(data.sessionID).begin(data.assistantMessageID);
      case "session.compaction.started": // the only response that /compact gets
        return sessions.turnsOf(data.sessionID).begin(type);
      case "session.text.ended":
        return sessions
          .turnsOf(data.sessionID)
          .write(data.assistantMessageID, data.ordinal, data.text);
      case "session.step.ended":
        if (data.finish !== "stop") return;
        return sessions.turnsOf(data.sessionID).conclude(data.assistantMessageID);
      case "session.execution.interrupted":
        return sessions.turnsOf(data.sessionID).abandon();
    }
  };
}

import { TurnLog } from "../turn-log.js";

/** Tells from a conversation's events which of its turns were relay's alone, and how they closed. */
export class CopilotTurns {
  #log = new TurnLog();
  /** @type {Set<string | undefined>} The ids that Copilot gave the prompts that we sent. */
  #ours = new Set();
  /** @type {(string | undefined)[]} The ids of the running turn's prompts. */
  #prompts = [];
  /** The text of the latest response, which may come in several chunks. */
  #text = "";

  /** @param {string} id It may be known only after the prompt's event. */
  handedOver(id) {
    if (id) this.#ours.add(id);
  }

  /**
   * @param {import("@github/copilot-sdk").SessionEvent} event
   * @returns {import("../turn-log.js").FinishedTurn | undefined} The turn that the event finishes.
   */
  follow(event) {
    if (isThePersons(event)) this.#log.interject(); // also where a subagent asked
    if (event.agentId !== undefined) return undefined;
    switch (event.type) {
      case "user.message":
        this.#prompts.push(event.data.messageId);
        this.#log.prompt(true); // it is judged as the turn ends
        break;
      case "assistant.turn_start":
        if (!this.#prompts.length) this.#log.prompt(false); // as when a background command has ended
        this.#log.say("");
        break;
      case "assistant.message":
        this.#text = (event.data.chunkIndex ? this.#text : "") + event.data.content;
        this.#log.say(event.data.toolRequests?.length ? "" : this.#text);
        break;
      case "session.error":
        if (this.#prompts.some((id) => !this.#ours.has(id))) this.#log.interject();
        this.#log.abandon();
        this.#prompts.push(undefined); // if the turn goes on, its start is no longer known
        break;
      case "assistant.idle":
        for (const id of this.#prompts.splice(0)) if (!this.#ours.delete(id)) this.#log.interject();
        if (event.data.aborted) this.#log.abandon();
        return this.#log.finish();
    }
    return undefined;
  }
}

/**
 * Whether the person gave the model something other than a prompt. A bare approval says nothing to it.
 * @param {import("@github/copilot-sdk").SessionEvent} event
 */
function isThePersons(event) {
  switch (event.type) {
    case "elicitation.requested":
    case "elicitation.completed":
    case "user_input.requested":
    case "user_input.completed":
    case "exit_plan_mode.requested":
    case "exit_plan_mode.completed":
    case "tool.user_requested": // a line that begins with !
      return true;
    case "user.message":
      return event.agentId !== undefined && !event.data.source?.startsWith("agent-");
    case "permission.completed":
      return !event.data.result.kind.startsWith("approved") || "feedback" in event.data.result;
    default:
      return false;
  }
}

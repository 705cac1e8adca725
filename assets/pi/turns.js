import { isPointers, TurnLog } from "../turn-log.js";

/**
 * @typedef {object} Message What we read of a message of Pi or oh-my-pi.
 * @property {string} role
 * @property {string | { type: string, text?: string }[]} [content]
 * @property {string} [stopReason]
 * @property {string} [attribution] In oh-my-pi, whether it speaks for the "user" or the "agent".
 */

/** Tells from a conversation's messages which of its turns were relay's alone, and how they closed. */
export class PiTurns extends TurnLog {
  /** @type {string[]} What we have handed to the tool, until it reaches the conversation. */
  #onTheirWay = [];
  #hasPrompt = false;

  /** @param {string} text */
  handedOver(text) {
    this.#onTheirWay.push(text);
  }

  /** @param {Message} message One that is entering the conversation. */
  note(message) {
    const isToolsOwn = message.role === "custom" && message.attribution === "agent";
    if (isToolsOwn || message.role === "system" || message.role === "toolResult") return;
    // A response with no prompt before it belongs to a turn that something else began.
    if (message.role === "assistant" && this.#hasPrompt) return;
    this.prompt(this.#takeOurs(message));
    this.#hasPrompt = true;
  }

  /**
   * @param {Message | undefined} last The turn's last message.
   * @param {boolean} interrupted
   * @returns {import("../turn-log.js").FinishedTurn | undefined}
   */
  end(last, interrupted) {
    this.#hasPrompt = false;
    if (interrupted || last?.stopReason === "error" || last?.stopReason === "aborted") {
      this.#onTheirWay = []; // Esc puts them in the editor, from where they come as the person's
      this.abandon();
    }
    this.say(last?.role === "assistant" && last.stopReason === "stop" ? textOf(last) : "");
    return this.finish();
  }

  /**
   * A message bears no mark of who sent it, so ours is one that is exactly what we handed over.
   * @param {Message} message
   */
  #takeOurs(message) {
    if (message.role !== "user" || partsOf(message).some(({ type }) => type !== "text")) {
      return false;
    }
    const at = this.#onTheirWay.indexOf(textOf(message));
    return at >= 0 && isPointers(this.#onTheirWay.splice(at, 1).join(""));
  }
}

/** @param {Message} message */
function partsOf({ content = [] }) {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** @param {Message} message Its thinking is left out. */
function textOf(message) {
  return partsOf(message)
    .filter(({ type }) => type === "text")
    .map(({ text }) => text)
    .join("\n");
}

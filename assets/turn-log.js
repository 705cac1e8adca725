/**
 * @typedef {object} FinishedTurn A turn that neither failed nor was interrupted.
 * @property {string} began
 * @property {string} ended
 * @property {string} [closing] The model's last text. The relay may send it as an automatic reply.
 */

/** The relay's limit on a closing text, in bytes. */
const maxClosing = 100_000;
const pointerLine = /^\[(via Agent Relay — from @|read & reply: |still unread · ).*\]$/;

/**
 * Whether a prompt consists of relay's pointers and nothing else.
 * @param {string} prompt
 */
export function isPointers(prompt) {
  const lines = prompt.split("\n").filter(Boolean);
  return lines.length > 0 && lines.every((line) => pointerLine.test(line));
}

/**
 * Follows the turns of one session. It gives a turn's closing text only if it saw the turn begin,
 * and every prompt in it was relay's: the text of any other turn was meant for the person.
 */
export class TurnLog {
  /** @type {{ began: Date, relaysOnly: boolean, text: string } | undefined} */
  #running;
  /** A turn of the person's was abandoned, and the model may answer it in the next. */
  #leftOpen = false;

  /**
   * Notes a prompt, which begins a turn or joins the one that runs.
   * @param {boolean} fromRelay True only if the prompt is known to be relay's own.
   */
  prompt(fromRelay) {
    this.#running ??= { began: new Date(), relaysOnly: !this.#leftOpen, text: "" };
    this.#running.relaysOnly &&= fromRelay;
    this.#running.text = "";
  }

  /** Notes something of the person's that begins no turn, such as an answer in a dialog. */
  interject() {
    if (this.#running) this.#running.relaysOnly = false;
  }

  /** @param {string} text Of the model's latest response. Empty if that response calls a tool. */
  say(text) {
    if (this.#running) this.#running.text = text;
  }

  /** Ends a turn that failed or was interrupted. */
  abandon() {
    this.#leftOpen ||= this.#running?.relaysOnly === false;
    this.#running = undefined;
  }

  /** @returns {FinishedTurn | undefined} The turn that has just run to its end, if one was running. */
  finish() {
    const turn = this.#running;
    this.#running = undefined;
    if (!turn) return undefined;
    this.#leftOpen = false;
    const mayBeSent = turn.relaysOnly && Buffer.byteLength(turn.text) <= maxClosing;
    const closing = mayBeSent ? turn.text : undefined;
    return { began: turn.began.toISOString(), ended: new Date().toISOString(), closing };
  }
}

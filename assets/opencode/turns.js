import { TurnLog } from "../turn-log.js";

/** The metadata on each prompt that this plugin makes. Nothing that the person types carries it. */
export const relaysMark = { agentRelay: true };

/** Follows the turns of one conversation, and puts each response together from its parts. */
export class Turns {
  #log = new TurnLog();
  #isRunning = false;
  /** A prompt that was not relay's has come since the model's latest response began. */
  #awaitsResponse = false;
  /** @type {{ id: string, texts: Map<unknown, string> } | undefined} The latest in this turn. */
  #response;

  get hasResponded() {
    return this.#response !== undefined;
  }

  /** @param {boolean} fromRelay True only if the prompt is known to be relay's own. */
  prompt(fromRelay) {
    this.#isRunning = true;
    this.#awaitsResponse ||= !fromRelay;
    this.#log.prompt(fromRelay);
  }

  /** Keeps back the closing text of the turn that is running, if one is. */
  withhold() {
    this.#log.interject();
  }

  /** @param {string} id A response that the model begins. */
  begin(id) {
    if (this.isLatest(id)) return;
    if (!this.#isRunning) this.prompt(false);
    this.#awaitsResponse = false;
    this.#response = { id, texts: new Map() };
    this.#log.say("");
  }

  /** @param {string} id Of a response. */
  isLatest(id) {
    return this.#response?.id === id;
  }

  /**
   * @param {string} id Of a response.
   * @param {unknown} part
   * @param {string} text All that the part holds so far.
   */
  write(id, part, text) {
    if (this.isLatest(id)) this.#response?.texts.set(part, text);
  }

  /** @param {string} id A response with which the model stopped of its own accord. */
  conclude(id) {
    if (this.isLatest(id)) this.#log.say([...(this.#response?.texts.values() ?? [])].join("\n\n"));
  }

  /** Ends a turn that failed or was interrupted. */
  abandon() {
    this.#isRunning = false;
    this.#response = undefined;
    this.#log.abandon();
  }

  /** Ends a turn that ran to its end, and returns it if one was running. */
  finish() {
    // Kilo breaks off its work and is idle for a moment before it takes up a queued prompt.
    if (!this.#isRunning || this.#awaitsResponse) return undefined;
    this.#isRunning = false;
    this.#response = undefined;
    return this.#log.finish();
  }
}

import { TurnLog } from "../turn-log.js";

/** The metadata on each prompt that this plugin makes. Nothing that the person types carries it. */
export const relaysMark = { agentRelay: true };

/**
 * Follows the turns of one conversation. OpenCode keeps a prompt that got no answer, and the model
 * may take it up in the next turn. If that prompt was the person's, the next turn is theirs too.
 */
export class Turns {
  #log = new TurnLog();
  #isRunning = false;
  #isPersons = false;
  /** A prompt that was not relay's has come since the model's latest response began. */
  #awaitsResponse = false;
  /** @type {{ id: string, texts: Map<unknown, string> } | undefined} */
  #response;
  /** Whether the model has begun a response in the turn that is running. */
  hasResponded = false;

  /** @param {boolean} fromRelay True only if the prompt is known to be relay's own. */
  prompt(fromRelay) {
    this.#isRunning = true;
    this.#isPersons ||= !fromRelay;
    this.#awaitsResponse ||= !fromRelay;
    this.#log.prompt(!this.#isPersons);
  }

  /** Keeps back the closing text of the turn that is running, if one is. */
  withhold() {
    if (!this.#isRunning) return;
    this.#isPersons = true;
    this.#log.prompt(false);
  }

  /** @param {string} id A response that the model begins. */
  begin(id) {
    if (this.isLatest(id)) return;
    if (!this.#isRunning) this.prompt(false);
    this.hasResponded = true;
    this.#awaitsResponse = false;
    this.#response = { id, texts: new Map() };
    this.#log.say("");
  }

  /** @param {string} id Of a response. */
  isLatest(id) {
    return this.#response?.id === id;
  }

  /** @param {string} id Of a response. @param {unknown} part @param {string} text The whole of that part. */
  write(id, part, text) {
    if (this.isLatest(id)) this.#response?.texts.set(part, text);
  }

  /** @param {string} id A response with which the model stopped of its own accord. */
  conclude(id) {
    if (this.isLatest(id)) this.#log.say([...(this.#response?.texts.values() ?? [])].join("\n\n"));
  }

  /** Ends a turn that failed or was interrupted. */
  abandon() {
    this.#isRunning = this.hasResponded = false;
    this.#log.abandon();
  }

  /** Ends a turn that ran to its end, and returns it if one was running. */
  finish() {
    if (this.#isRunning) this.#isPersons = this.#awaitsResponse;
    this.#isRunning = this.hasResponded = false;
    return this.#log.finish();
  }
}

import { Poller } from "../poller.js";
import { isPointers } from "../turn-log.js";
import { PiTurns } from "./turns.js";

/** @typedef {import("@earendil-works/pi-coding-agent").ExtensionAPI} Pi */
/** @typedef {import("@earendil-works/pi-coding-agent").ExtensionContext} Context */
/**
 * @typedef {object} Host What differs between Pi and a tool that is built on it.
 * @property {string} tool
 * @property {string} title
 * @property {(context: Context) => Promise<boolean>} hasUsableModel
 * @property {(text: string) => void} prompt
 * @property {() => import("../poller.js").Report["rights"]} rights
 */

const token = ""; // One conversation runs at a time, so the process is the session.

/**
 * Pi and oh-my-pi may share a folder. Each then loads both our extensions, and must ignore the other's.
 * @param {Pi} pi
 */
export function isOhMyPi(pi) {
  return "pi" in pi; // only oh-my-pi hands an extension its own module
}

/** One window. It follows the events that Pi and oh-my-pi share, and is told of the others. */
export class Session {
  /** @type {Poller | undefined} */
  #poller;
  #running = false;
  #turns = new PiTurns();
  /** @type {import("./turns.js").Message | undefined} */
  #lastMessage;
  /** @type {Set<string>} The dialogs that await the person. */
  #dialogs = new Set();
  /** @type {import("../poller.js").Turn} */
  #turn = {};
  /** @type {string | undefined} */
  #compacted;
  /** @type {NodeJS.Timeout | undefined} */
  #watch;
  #pi;
  #host;

  /** @param {Pi} pi @param {Host} host */
  constructor(pi, host) {
    this.#pi = pi;
    this.#host = host;
    pi.on("session_start", (_, context) => this.#start(context));
    pi.on("agent_start", (_, context) => {
      this.#running = true;
      this.#turn = {};
      this.report(context);
    });
    pi.on("message_start", ({ message }) => this.#turns.note(message));
    pi.on("input", ({ source }) => {
      if (source !== "extension") this.noteThePerson();
    });
    pi.on("user_bash", () => this.noteThePerson());
    pi.on("agent_end", ({ messages }) => {
      const last = messages.at(-1);
      this.#lastMessage = last;
      if (last?.role !== "assistant" || last.stopReason !== "error") return;
      this.#turn = { failure: last.errorMessage ?? "an unknown error" };
    });
    // The relay goes by the session's rights when one of its commands reads or sends a message.
    pi.on("tool_call", async ({ toolName }, context) => {
      if (toolName !== "bash") return;
      this.report(context);
      await this.#poller?.flushRights();
    });
    pi.on("session_before_compact", (_, context) => this.report(context));
    pi.on("session_compact", ({ compactionEntry }, context) => {
      this.#compacted = compactionEntry.id;
      this.report(context);
    });
    pi.on("session_tree", (_, context) => {
      this.#compacted = crypto.randomUUID(); // another branch may lack the instructions too
      this.report(context);
    });
  }

  /** @param {Context} context */
  report(context) {
    const idle = !this.#running && context.isIdle(); // compacting is busy too
    const activity = idle ? "idle" : "busy";
    this.#poller?.report({
      id: context.sessionManager.getSessionId(),
      token,
      directory: context.cwd,
      status: this.#dialogs.size ? "waiting" : activity,
      rights: this.#host.rights(),
      name: this.#pi.getSessionName(),
      pane: process.env.TMUX_PANE,
      headless: context.mode === "rpc",
      ...(idle ? this.#turn : {}),
      compacted: this.#compacted,
    });
  }

  /**
   * @param {Context} context
   * @returns {Promise<string>} The text for the system prompt, or "".
   */
  async introduction(context) {
    this.report(context);
    return (await this.#poller?.introduction(context.sessionManager.getSessionId())) ?? "";
  }

  /**
   * Returns a hidden message that points to the FYIs, to go with a prompt. A prompt of relay's has that pointer already.
   * @param {Context} context
   * @param {string} prompt
   */
  async fyiMessage(context, prompt) {
    if (isPointers(prompt)) return undefined;
    const content = await this.#poller?.collectFYIs(context.sessionManager.getSessionId());
    return content ? { customType: "agent-relay", content, display: false } : undefined;
  }

  /** Notes that the person typed or chose something, so a running turn's closing text is for them. */
  noteThePerson() {
    this.#turns.interject();
  }

  /** @param {Context} context @param {boolean} interrupted Whether the person ended the turn. */
  settle(context, interrupted) {
    this.#running = false;
    if (interrupted) this.#turn = { interrupted };
    const finished = this.#turns.end(this.#lastMessage, interrupted);
    this.#lastMessage = undefined;
    this.#poller?.finish(token, finished);
    if (finished?.closing) this.#showAutomaticReplies(context, finished).catch(() => {});
    this.report(context);
  }

  /** @param {Context} context @param {string} dialog @param {boolean} isOpen */
  setDialog(context, dialog, isOpen) {
    if (isOpen) this.#dialogs.add(dialog);
    else this.#dialogs.delete(dialog);
    this.report(context);
  }

  /** @param {boolean} carriesOn Whether the next load of the extension takes over the name. */
  async shutDown(carriesOn) {
    const closing = this.#poller;
    this.#poller = undefined;
    clearInterval(this.#watch);
    this.#watch = undefined;
    if (carriesOn) closing?.forget(token);
    else await closing?.end();
  }

  /**
   * Nothing else in the window says that a closing text was sent. The model does not see this.
   * @param {Context} context
   * @param {import("../turn-log.js").FinishedTurn} turn
   */
  async #showAutomaticReplies(context, turn) {
    const replies = await this.#poller?.repliesIn(context.sessionManager.getSessionId(), turn);
    const texts = replies?.filter(({ automatic }) => automatic).map(({ text }) => text);
    if (texts?.length) context.ui.notify(texts.join("\n"), "info");
  }

  /** @param {Context} context */
  #start(context) {
    if (!context.hasUI) return; // with -p, it ends after one answer
    if (context.mode === "rpc" && !context.sessionManager.getSessionFile()) return; // a helper
    this.#poller ??= new Poller(this.#host.tool, (_, text) => this.#handOver(context, text));
    // No event follows the moment when it is idle again after a compaction or a branch's summary.
    this.#watch ??= setInterval(() => this.report(context), 1000).unref();
    this.report(context);
  }

  /**
   * When the tool refuses a prompt, it shows the error in its window and tells the extension
   * nothing. So this makes the tool's own checks first.
   * @param {Context} context
   * @param {string} text
   */
  async #handOver(context, text) {
    const { title, hasUsableModel, prompt } = this.#host;
    if (this.#dialogs.size) return false;
    if (!this.#running && !(await hasUsableModel(context))) {
      this.#turn = { failure: `${title} has no model with a key or a login` };
      this.report(context);
      throw new Error(this.#turn.failure);
    }
    if (!this.#running && !context.isIdle()) {
      this.report(context);
      throw new Error(`${title} is compacting`);
    }
    this.#turns.handedOver(text);
    prompt(text);
    return true;
  }
}

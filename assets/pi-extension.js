// Agent Relay for Pi. Written by `relay init`; `relay disable pi` removes it.
//
// It tells the relay on this machine that this session is open, and hands it a pointer to each
// of its messages. With the relay down or uninstalled it does nothing.
import { Link } from "./link.js";

/** @typedef {import("@earendil-works/pi-coding-agent").ExtensionContext} Context */

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  /** @type {Link | undefined} */
  let link;
  const token = ""; // Pi runs one conversation at a time, so the process is the session.
  let running = false;
  let asking = false;
  /** @type {import("./link.js").Turn} */
  let turn = {};
  /** @type {string | undefined} */
  let compacted;
  /** @type {NodeJS.Timeout | undefined} */
  let watch;

  /** @param {Context} context */
  function report(context) {
    const activity = context.isIdle() ? "idle" : "busy"; // compacting is busy too
    link?.report({
      id: context.sessionManager.getSessionId(),
      token,
      directory: context.cwd,
      status: asking ? "waiting" : activity,
      name: pi.getSessionName(),
      pane: process.env.TMUX_PANE,
      ...(context.isIdle() ? turn : {}),
      compacted,
    });
  }

  /**
   * Pi tells only its window when it refuses a prompt, so this makes Pi's checks first.
   * @param {Context} context
   * @param {string} text
   */
  async function handOver(context, text) {
    if (!running && !(await hasUsableModel(context))) {
      turn = { failure: "Pi has no model with a key or a login" };
      report(context);
      throw new Error(turn.failure);
    }
    if (!running && !context.isIdle()) {
      report(context);
      throw new Error("Pi is compacting");
    }
    pi.sendUserMessage(text, { deliverAs: "steer" });
  }

  pi.on("session_start", (_, context) => {
    if (!context.hasUI) return; // `pi -p` ends after one answer
    link ??= new Link("pi", (_, text) => handOver(context, text));
    // No event follows the moment when Pi is idle again after a compaction or a branch's summary.
    watch ??= setInterval(report, 1000, context).unref();
    report(context);
  });
  pi.on("session_info_changed", (_, context) => report(context));
  pi.on("agent_start", (_, context) => {
    running = true;
    turn = {};
    report(context);
  });
  pi.on("agent_end", ({ messages }) => {
    const last = messages.at(-1);
    if (last?.role !== "assistant" || last.stopReason !== "error") return;
    turn = { failure: last.errorMessage ?? "an unknown error" };
  });
  pi.on("agent_settled", ({ aborted }, context) => {
    running = false;
    if (aborted) turn = { interrupted: true };
    report(context);
  });
  pi.on("session_before_compact", (_, context) => report(context));
  pi.on("session_compact", ({ compactionEntry }, context) => {
    compacted = compactionEntry.id;
    report(context);
  });
  pi.on("session_tree", (_, context) => {
    compacted = crypto.randomUUID(); // another branch may lack the instructions too
    report(context);
  });
  pi.on("ui_prompt_start", (_, context) => {
    asking = true;
    report(context);
  });
  pi.on("ui_prompt_end", (_, context) => {
    asking = false;
    report(context);
  });
  pi.on("session_shutdown", async ({ reason }) => {
    const closing = link;
    link = undefined;
    clearInterval(watch);
    watch = undefined;
    // After /new, /resume or /fork, the next conversation carries on under the same name.
    if (reason === "quit" || reason === "reload") await closing?.end();
    else closing?.forget(token);
  });
}

/** @param {Context} context */
async function hasUsableModel({ model, modelRegistry }) {
  if (!model) return false;
  if (modelRegistry.hasConfiguredAuth(model)) return true;
  return (await modelRegistry.getAvailableOfType("chat", model.provider)).length > 0;
}

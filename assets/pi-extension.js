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

  /** @param {Context} context */
  function report(context) {
    const activity = running ? "busy" : "idle";
    link?.report({
      id: context.sessionManager.getSessionId(),
      token,
      directory: context.cwd,
      status: asking ? "waiting" : activity,
      name: pi.getSessionName(),
      pane: process.env.TMUX_PANE,
    });
  }

  pi.on("session_start", (_, context) => {
    if (!context.hasUI) return; // `pi -p` ends after one answer
    link ??= new Link("pi", async (_, text) => pi.sendUserMessage(text, { deliverAs: "steer" }));
    report(context);
  });
  pi.on("session_info_changed", (_, context) => report(context));
  pi.on("agent_start", (_, context) => {
    running = true;
    report(context);
  });
  pi.on("agent_settled", (_, context) => {
    running = false;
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
    // After /new, /resume or /fork, the next conversation carries on under the same name.
    if (reason === "quit" || reason === "reload") await closing?.end();
    else closing?.forget(token);
  });
}

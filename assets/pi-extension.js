// Agent Relay for Pi. Written by `relay init`; `relay disable pi` removes it.
//
// It tells the relay on this machine that this session is open, and hands it a pointer to each
// of its messages. With the relay down or uninstalled it does nothing.
import { isOhMyPi, Session } from "./pi/session.js";

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  if (isOhMyPi(pi)) return;
  const session = new Session(pi, {
    tool: "pi",
    title: "Pi",
    hasUsableModel: async ({ model, modelRegistry }) => {
      if (!model) return false;
      if (modelRegistry.hasConfiguredAuth(model)) return true;
      return (await modelRegistry.getAvailableOfType("chat", model.provider)).length > 0;
    },
    prompt: (text) => pi.sendUserMessage(text, { deliverAs: "steer" }),
    // Pi has no permission modes, and never asks.
    rights: () => (pi.getActiveTools().includes("bash") ? "free" : undefined),
  });
  pi.on("session_info_changed", (_, context) => session.report(context));
  pi.on("agent_settled", ({ aborted }, context) => session.settle(context, aborted));
  pi.on("ui_prompt_start", (_, context) => session.setAsking(context, true));
  pi.on("ui_prompt_end", (_, context) => session.setAsking(context, false));
  // After /new, /resume or /fork, the next conversation carries on under the same name.
  pi.on("session_shutdown", ({ reason }) => session.shutDown(!["quit", "reload"].includes(reason)));
}

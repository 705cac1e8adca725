// Agent Relay for Pi. Written by `relay init`; `relay disable pi` removes it.
//
// It tells the relay on this machine that this session is open, and hands it a pointer to each
// of its messages. With the relay down or uninstalled it does nothing.
import { isOhMyPi, Session } from "./pi/session.js";

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  if (isOhMyPi(pi)) return;
  /** @type {Set<string>} */
  const runningCommands = new Set();
  let hasAskedAboutACommand = false;
  const session = new Session(pi, {
    tool: "pi",
    title: "Pi",
    hasUsableModel: async ({ model, modelRegistry }) => {
      if (!model) return false;
      if (modelRegistry.hasConfiguredAuth(model)) return true;
      return (await modelRegistry.getAvailableOfType("chat", model.provider)).length > 0;
    },
    prompt: (text) => pi.sendUserMessage(text, { deliverAs: "steer" }),
    // Pi never asks. Another extension may, and then there is no telling about which commands.
    rights: () =>
      pi.getActiveTools().includes("bash") && !hasAskedAboutACommand ? "free" : undefined,
  });
  pi.on("session_info_changed", (_, context) => session.report(context));
  pi.on("before_agent_start", async (event, context) => {
    const text = await session.introduction(context);
    if (!text) return undefined;
    // A section leaves the rest of the prompt to Pi, but counts for nothing once an extension has replaced it all.
    const options = event.systemPromptOptions;
    if (!options?.sections || options.forceSystemPrompt !== undefined) {
      return { systemPrompt: `${event.systemPrompt}\n\n${text}` };
    }
    options.sections.agent_relay = text;
    return undefined;
  });
  pi.on("before_agent_start", async (event, context) => ({
    message: await session.fyiMessage(context, "prompt" in event ? event.prompt : ""),
  }));
  pi.on("agent_settled", ({ aborted }, context) => session.settle(context, aborted));
  pi.on("tool_execution_start", ({ toolName, toolCallId }) => {
    if (toolName === "bash") runningCommands.add(toolCallId);
  });
  pi.on("tool_execution_end", ({ toolCallId }) => void runningCommands.delete(toolCallId));
  pi.on("ui_prompt_start", (_, context) => {
    hasAskedAboutACommand ||= runningCommands.size > 0;
    session.noteThePerson();
    session.setDialog(context, "any", true);
  });
  pi.on("ui_prompt_end", (_, context) => {
    session.noteThePerson(); // the dialog may have opened before the turn began
    session.setDialog(context, "any", false);
  });
  // After /new, /resume or /fork, the next conversation carries on under the same name.
  pi.on("session_shutdown", ({ reason }) => session.shutDown(!["quit", "reload"].includes(reason)));
}

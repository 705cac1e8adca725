// Agent Relay for oh-my-pi. Written by `relay init`; `relay disable omp` removes it.
//
// It tells the relay on this machine that this session is open, and hands it a pointer to each
// of its messages. With the relay down or uninstalled it does nothing.
import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { relay } from "./config.js";
import { rightsInOhMyPi } from "./pi/omp-rights.js";
import { isOhMyPi, Session } from "./pi/session.js";

/**
 * @typedef {object} OhMyPi The part of its interface that differs from Pi's.
 * @property {(event: string, handler: (event: any, context: any) => unknown) => void} on
 * @property {(text: string, options: { deliverAs: "aside" }) => void} sendUserMessage
 * @property {{ settings: import("./pi/omp-rights.js").Settings }} pi
 */

/** As much as oh-my-pi shows of a command's output. */
const shownBytes = 50 * 1024;

/** Text, Enter or a paste. Other escape sequences are keys such as arrows, or the terminal's own reports. */
const typing = /^(\P{Cc}|[\r\n]|.\[200~|.\[[\d:]+(;\d+(:[12])?(;[\d:]+)?)?u)/u;

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  if (!isOhMyPi(pi)) return;
  const omp = /** @type {OhMyPi} */ (/** @type {unknown} */ (pi));
  const session = new Session(pi, {
    tool: "omp",
    title: "oh-my-pi",
    hasUsableModel: async (/** @type {any} */ { model, modelRegistry }) =>
      Boolean(model && (await modelRegistry.getApiKey(model))),
    // Here "steer" would cut short the commands that are running.
    prompt: (text) => omp.sendUserMessage(text, { deliverAs: "aside" }),
    rights: () => rightsInOhMyPi(omp.pi.settings, pi.getActiveTools().includes("bash")),
  });
  omp.on("session_switch", (_, context) => session.report(context));
  omp.on("before_agent_start", async ({ systemPrompt }, context) => {
    const text = await session.introduction(context);
    return text ? { systemPrompt: [...systemPrompt, text] } : undefined;
  });
  omp.on("before_agent_start", async ({ prompt }, context) => ({
    message: await session.fyiMessage(context, prompt),
  }));
  watchForThePerson(omp, () => session.noteThePerson());
  omp.on("agent_end", ({ messages, willContinue }, context) => {
    if (!willContinue) session.settle(context, messages.at(-1)?.stopReason === "aborted");
  });
  omp.on("tool_approval_requested", (_, context) => session.setDialog(context, "approval", true));
  omp.on("tool_approval_resolved", (_, context) => session.setDialog(context, "approval", false));
  // The tool "ask" shows its questions for as long as it runs.
  omp.on("tool_execution_start", ({ toolName, toolCallId }, context) => {
    if (toolName === "ask") session.setDialog(context, toolCallId, true);
  });
  omp.on("tool_execution_end", ({ toolCallId }, context) =>
    session.setDialog(context, toolCallId, false),
  );
  omp.on("tool_result", restoreLongLines);
  omp.on("session_shutdown", () => session.shutDown(false));
}

/**
 * No event tells of an answer in another extension's dialog or in an interactive command, so this
 * watches for keys. It keeps none of them.
 * @param {OhMyPi} omp
 * @param {() => void} note
 */
function watchForThePerson(omp, note) {
  /** @type {Set<string>} An approval takes no words, and tells the model nothing unless it is refused. */
  const approvals = new Set();
  let stopListening = () => {};
  omp.on("agent_start", (_, { ui }) => {
    approvals.clear();
    stopListening(); // a switch of conversation drops every listener, so each turn gets its own
    stopListening = ui.onTerminalInput((/** @type {string} */ keys) => {
      if (!approvals.size && typing.test(keys)) note();
    });
  });
  omp.on("tool_approval_requested", ({ toolCallId }) => void approvals.add(toolCallId));
  omp.on("tool_approval_resolved", ({ toolCallId, approved }) => {
    approvals.delete(toolCallId);
    if (!approved) note();
  });
  omp.on("tool_execution_end", ({ toolName }, { mode }) => {
    if (toolName === "ask" || mode !== "tui") note(); // with no terminal, any tool may have asked unseen
  });
}

/**
 * oh-my-pi cuts each line of a command's output at 768 bytes, and keeps the whole in a file. A
 * paragraph of a message is one line, so the probe's output is taken from that file.
 * @param {{ toolName: string, input: { command?: string }, details?: any }} result
 * @param {{ sessionManager: { getArtifactPath(id: string): Promise<string | null> } }} context
 */
async function restoreLongLines({ toolName, input, details }, { sessionManager }) {
  if (toolName !== "bash" || !input.command?.includes(basename(relay.probe))) return undefined;
  const id = details?.meta?.limits?.columnTruncated?.artifactId;
  const path = id && (await sessionManager.getArtifactPath(id));
  if (!path || (await stat(path)).size > shownBytes) return undefined;
  const content = [{ type: "text", text: await readFile(path, "utf8") }];
  return { content, details: { ...details, meta: undefined } };
}

// Agent Relay for Copilot CLI. Written by `relay init`; `relay disable copilot` removes it.
//
// It tells the relay on this machine of this conversation while it is on screen, and hands it a
// pointer to each of its messages. With the relay down or uninstalled it does nothing.
import { execFile } from "node:child_process";
import { joinSession } from "@github/copilot-sdk/extension";
import { relay } from "./config.js";
import { systemMessageWith } from "./copilot/system-message.js";
import { describePointers, refOfRead } from "./copilot/talk.js";
import { CopilotTurns } from "./copilot/turns.js";
import { Poller } from "./poller.js";

/** @type {(value?: unknown) => void} */
let markStarted = () => {};
/** Copilot may ask for the introduction before the rest of this file has run. */
const started = new Promise((resolve) => {
  markStarted = resolve;
});

// Copilot runs this file once for each conversation, and keeps those that were left running.
const session = await joinSession({ systemMessage: systemMessageWith(introduction) });
const token = session.sessionId;
const poller = new Poller("copilot", (_, text) => handOver(text));
const turns = new CopilotTurns();

/** How long the next conversation has to take over the window's name, in milliseconds. */
const takeoverTimeout = 30_000;

/** The hooks whose "allow" runs a command with no prompt. */
const answeringHooks = ["permissionRequest", "preToolUse"];

let running = (await session.rpc.metadata.isProcessing()).processing;
let compacting = false;
/** @type {import("./poller.js").Turn} */
let turn = {};
/** @type {string | undefined} */
let compacted;
let lastOnScreen = 0;
let hasEnded = false;

/** @type {Set<string>} The requests for which a dialog is open, such as a question or a plan. */
const dialogs = new Set();
/** @type {{ key: string, rights: Promise<Rights> } | undefined} */
let cachedRights;
/** Counts the events after which the same mode may give other rights. */
let rightsChanges = 0;

/** @typedef {import("./poller.js").Report["rights"]} Rights */

/**
 * Makes a call that only the SDK's client has, which an extension lacks.
 * @param {string} method
 * @param {object} parameters
 * @returns {Promise<any>} An empty object if it fails.
 */
function callServer(method, parameters) {
  return /** @type {any} */ (session).connection.sendRequest(method, parameters).catch(() => ({}));
}

/** This must be polled, since Copilot sends no event when the person switches conversations. */
async function isOnScreen() {
  return (await callServer("session.getForeground", {})).sessionId === token;
}

async function activity() {
  if (!running) return compacting ? "busy" : "idle";
  const prompts = await session.rpc.permissions.pendingRequests(); // these have no event either
  return prompts.items.length + dialogs.size > 0 ? "waiting" : "busy";
}

/** @param {string} directory */
async function currentRights(directory) {
  const { mode } = await session.rpc.permissions.getMode();
  const key = JSON.stringify([mode, directory, rightsChanges]);
  if (cachedRights?.key !== key) cachedRights = { key, rights: rightsIn(mode, directory) };
  await cachedRights.rights; // a later answer may replace it meanwhile
  return cachedRights.rights;
}

/**
 * The probe adds what Copilot's flags and settings say.
 * @param {string} mode
 * @param {string} directory
 * @returns {Promise<Rights>}
 */
async function rightsIn(mode, directory) {
  /** @type {{ hooks?: { hookType: string, enabled: boolean, origin: string, source?: string }[] }} */
  const { hooks } = await callServer("hooks.discover", { projectPaths: [directory] });
  const answering = hooks?.filter((hook) => hook.enabled && answeringHooks.includes(hook.hookType));
  const onlyOurs = answering?.every(
    (hook) => hook.origin === "user" && hook.source?.endsWith("hooks/zz-agent-relay.json"),
  );
  const otherHooks = !onlyOurs;
  return new Promise((resolve) => {
    const command = ["relay", "copilot-rights-hook"];
    const probe = execFile(relay.probe, command, { timeout: 10_000 }, (error, output) => {
      resolve(error || !output ? undefined : /** @type {Rights} */ (output));
    });
    probe.stdin?.on("error", () => {}).end(JSON.stringify({ pid: process.ppid, mode, otherHooks }));
  });
}

/** Reports the session to the relay, and returns whether the conversation is on screen. */
async function report() {
  const { workingDirectory: directory, workspace } = await session.rpc.metadata.snapshot();
  const rights = await currentRights(directory);
  const status = await activity();
  if (await isOnScreen()) {
    lastOnScreen = Date.now();
    hasEnded = false;
    poller.report({
      id: token,
      token,
      directory,
      status,
      rights,
      name: workspace?.user_named ? workspace.name : undefined,
      pane: process.env.TMUX_PANE,
      ...(status === "idle" ? turn : {}),
      compacted,
    });
    return true;
  }
  if (Date.now() - lastOnScreen < takeoverTimeout) {
    poller.forget(token);
  } else if (!hasEnded) {
    hasEnded = true; // the relay ignores this if another conversation has the window by now
    poller.report({ id: token, token, directory, status: "ended" });
  }
  return false;
}

/** @param {string} text */
async function handOver(text) {
  if (!(await report())) throw new Error("the conversation is not on screen");
  const displayPrompt = describePointers(text);
  turns.handedOver(await session.send({ prompt: text, displayPrompt, mode: "immediate" }));
}

async function introduction() {
  await started;
  await report().catch(() => {}); // the relay introduces only a session that it knows of
  return poller.introduction(token);
}

/**
 * @param {import("@github/copilot-sdk").SessionEvent} event
 * @returns {boolean} Whether it changed anything.
 */
function follow(event) {
  switch (event.type) {
    case "assistant.turn_start":
      running = true;
      turn = {};
      return true;
    case "user.message":
    case "session.permissions_changed":
      rightsChanges++;
      return true;
    case "session.error":
      turn = { failure: event.data.message };
      return true;
    case "assistant.idle":
      running = false;
      dialogs.clear();
      if (event.data.aborted) turn = { interrupted: true };
      return true;
    case "session.compaction_start":
      compacting = true;
      return true;
    case "session.compaction_complete":
      compacting = false;
      if (event.data.success) compacted = event.id;
      return true;
    default:
      return false;
  }
}

/**
 * @param {import("@github/copilot-sdk").SessionEvent} event
 * @returns {boolean} Whether a dialog opened or closed.
 */
function followDialogs(event) {
  switch (event.type) {
    case "elicitation.requested":
    case "user_input.requested":
    case "exit_plan_mode.requested":
    case "auto_mode_switch.requested":
    case "session_limits_exhausted.requested":
      dialogs.add(event.data.requestId);
      return true;
    default: {
      const { requestId } = /** @type {{ requestId?: string }} */ (event.data ?? {});
      return event.type.endsWith(".completed") && dialogs.delete(requestId ?? "");
    }
  }
}

/** @param {string} ref Copilot folds commands and their output. The model does not see its log. */
async function showMessage(ref) {
  const preview = await poller.preview(token, ref);
  if (preview) await session.log(preview);
}

/** @param {import("./turn-log.js").FinishedTurn} finished */
async function showReplies(finished) {
  for (const { text } of await poller.repliesIn(token, finished)) await session.log(text);
}

/** A report that fails is made again a second later. */
function reportQuietly() {
  report().catch(() => {});
}

session.on((event) => {
  const finished = turns.follow(event);
  poller.finish(token, finished);
  if (finished) showReplies(finished).catch(() => {});
  const ref = refOfRead(event);
  if (ref) showMessage(ref).catch(() => {});
  const ofSubagent = event.agentId !== undefined;
  if (followDialogs(event) || (!ofSubagent && follow(event))) reportQuietly();
});
setInterval(reportQuietly, 1000);
reportQuietly();
markStarted();

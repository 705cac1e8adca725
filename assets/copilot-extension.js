// Agent Relay for Copilot CLI. Written by `relay init`; `relay disable copilot` removes it.
//
// It tells the relay on this machine of this conversation while it is on screen, and hands it a
// pointer to each of its messages. With the relay down or uninstalled it does nothing.
import { joinSession } from "@github/copilot-sdk/extension";
import { Link } from "./link.js";

// Copilot runs this file once for each conversation, and keeps those that were left running.
const session = await joinSession({});
const token = session.sessionId;
const link = new Link("copilot", (_, text) => handOver(text));

/** How long the next conversation has to take over the window's name, in milliseconds. */
const successionTime = 30_000;

let running = (await session.rpc.metadata.isProcessing()).processing;
let compacting = false;
/** @type {import("./link.js").Turn} */
let turn = {};
/** @type {string | undefined} */
let compacted;
let lastOnScreen = 0;
let hasEnded = false;

/** No event tells of a switch, and only the SDK's client, which an extension lacks, has this call. */
async function isOnScreen() {
  const { connection } = /** @type {any} */ (session);
  const foreground = await connection.sendRequest("session.getForeground", {}).catch(() => ({}));
  return foreground.sessionId === token;
}

async function activity() {
  if (!running) return compacting ? "busy" : "idle";
  const prompts = await session.rpc.permissions.pendingRequests(); // no event tells of these either
  return prompts.items.length > 0 ? "waiting" : "busy";
}

/** Tells the relay how things stand, and returns whether the conversation is on screen. */
async function report() {
  const { workingDirectory: directory, workspace } = await session.rpc.metadata.snapshot();
  const status = await activity();
  if (await isOnScreen()) {
    lastOnScreen = Date.now();
    hasEnded = false;
    link.report({
      id: token,
      token,
      directory,
      status,
      name: workspace?.user_named ? workspace.name : undefined,
      pane: process.env.TMUX_PANE,
      ...(status === "idle" ? turn : {}),
      compacted,
    });
    return true;
  }
  if (Date.now() - lastOnScreen < successionTime) {
    link.forget(token);
  } else if (!hasEnded) {
    hasEnded = true; // the relay ignores this if another conversation has the window by now
    link.report({ id: token, token, directory, status: "ended" });
  }
  return false;
}

/** @param {string} text */
async function handOver(text) {
  if (!(await report())) throw new Error("the conversation is not on screen");
  await session.send({ prompt: text, mode: "immediate" });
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
    case "session.error":
      turn = { failure: event.data.message };
      return true;
    case "assistant.idle":
      running = false;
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

/** A report that fails is made again a second later. */
function reportQuietly() {
  report().catch(() => {});
}

session.on((event) => {
  const ofSubagent = event.agentId !== undefined;
  if (!ofSubagent && follow(event)) reportQuietly();
});
setInterval(reportQuietly, 1000);
reportQuietly();

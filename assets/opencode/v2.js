import { setTimeout as delay } from "node:timers/promises";
import { judge } from "./judge.js";
import { matchesRule, singlesOut } from "./rules.js";
import { Sessions } from "./sessions.js";
import { relaysMark } from "./turns.js";
import { turnFollowerV2 } from "./v2-turns.js";
import { windowCalls } from "./windows.js";

// The plugin for OpenCode 2. V2 in a name stands for that version.

/** @typedef {import("@opencode/plugin").Plugin.Context} Context */
/** @typedef {ReturnType<Context["event"]["subscribe"]>} EventsV2 */

/** In milliseconds. A window tells of a new conversation well within this time. */
const windowTimeout = 1500;

/** @param {Context} context */
export async function setup(context) {
  const { directory } = context.location;
  const shared = process.argv.includes("--service");
  // With --standalone, the window starts a server of its own.
  const standalone = process.argv.includes("--stdio");
  const ownWindows = standalone ? [process.ppid] : [];
  /** @type {Map<number, boolean | undefined>} By window. */
  const autoApproves = new Map();
  /** @type {{ emit: (name: "toast", data: { id: string, message: string }) => Promise<void> } | undefined} */
  let toWindows;
  const sessions = new Sessions({
    tool: "opencode",
    directory,
    pane: standalone ? process.env.TMUX_PANE : undefined,
    windows: shared ? undefined : ownWindows,
    lookUp: async (sessionID) => {
      const info = await context.session.get({ sessionID });
      // Every folder has its own copy of the plugin, and each is sent the events of all.
      return info.location.directory === directory ? info : undefined;
    },
    autoApproves: (window) => autoApproves.get(window),
    permissionsOf: (sessionID) => permissionsIn(context, sessionID),
    prompt: async (sessionID, text) => {
      await context.session.prompt({ sessionID, text, metadata: relaysMark });
    },
    toast: async (id, message) => toWindows?.emit("toast", { id, message }),
    cutsCommands: true,
  });

  // The windows of `opencode serve` may be on another machine.
  if (shared || standalone) {
    const { events } = await context.rpc.register(windowCalls, {
      show: async (input) => {
        const screen = /** @type {import("./windows.js").Screen} */ (input);
        autoApproves.set(screen.pid, screen.autoApproves);
        sessions.show(screen);
        return {};
      },
    });
    toWindows = events;
  }
  await context.session.hook("prompt", async ({ sessionID, metadata }) => {
    await sessions.join(sessionID);
    // In a running turn the pointer would not wait for this prompt, which may be queued.
    if (metadata?.agentRelay || sessions.isBusy(sessionID)) return;
    const text = await sessions.collectFYIs(sessionID);
    // A failure must not stop the person's prompt, and the relay repeats the pointer.
    if (text) await context.session.synthetic({ sessionID, text, resume: false }).catch(() => {});
  });
  await introduceV2(context, sessions, shared);
  await context.tool.hook("execute.before", async (call) => {
    await sessions.join(call.sessionID);
    if (call.tool === "shell") await sessions.checkPermissions(call.sessionID);
  });
  await context.shell.hook("create.before", ({ env }) => {
    // This hook is not told the conversation. OpenCode adds it to env after the hook has run.
    const get = () => env.OPENCODE_SESSION_ID && sessions.tokenOf(env.OPENCODE_SESSION_ID);
    Object.defineProperty(env, "AGENT_RELAY_SESSION", {
      get,
      enumerable: true,
      configurable: true,
    });
  });
  await allowGranted(context);

  const unloaded = new AbortController();
  followV2(sessions, context.event.subscribe({ signal: unloaded.signal })).catch(() => {});
  return async () => {
    unloaded.abort();
    await sessions.unload();
  };
}

/**
 * Puts the introduction in each request of a conversation. A title and a summary have other hooks.
 * @param {Context} context
 * @param {Sessions} sessions
 * @param {boolean} shared A conversation is then no session until a window says that it shows it.
 */
async function introduceV2(context, sessions, shared) {
  /** @type {Set<string>} No window may ever show a conversation, so only its first request waits for one. */
  const begun = new Set();
  await context.session.hook("context", async ({ sessionID, system }) => {
    const deadline = Date.now() + (shared && !begun.has(sessionID) ? windowTimeout : 0);
    begun.add(sessionID);
    while (Date.now() < deadline && !(await sessions.join(sessionID))) await delay(50);
    const text = await sessions.introduction(sessionID);
    if (text) system.push({ type: "text", text });
  });
}

/** @param {Sessions} sessions @param {EventsV2} events */
async function followV2(sessions, events) {
  const followTurns = turnFollowerV2(sessions);
  for await (const event of events) {
    followTurns(event);
    const { type, data } = event;
    switch (type) {
      case "session.created":
        await sessions.join(data.sessionID);
        break;
      case "session.deleted":
      case "session.archived":
      case "session.moved":
        sessions.remove(data.sessionID);
        break;
      case "session.agent.selected":
      case "session.permissions":
        sessions.permissionsChanged(data.sessionID);
        break;
      case "agent.updated":
        sessions.permissionsChanged();
        break;
      case "session.execution.started":
        sessions.update(data.sessionID, { busy: true, turn: {} });
        break;
      case "session.execution.succeeded":
        sessions.update(data.sessionID, { busy: false, turn: {} });
        break;
      case "session.execution.failed":
        sessions.update(data.sessionID, { busy: false, turn: { failure: data.error.message } });
        break;
      case "session.execution.interrupted":
        if (data.reason === "user") {
          sessions.update(data.sessionID, { turn: { interrupted: true } });
        }
        sessions.update(data.sessionID, { busy: false });
        break;
      case "session.compaction.ended":
        sessions.update(data.sessionID, { compacted: crypto.randomUUID() });
        break;
      case "permission.asked":
        sessions.asked(data.id, data.sessionID, "permission");
        break;
      case "permission.replied":
        sessions.answered(data.requestID, data.reply === "reject");
        break;
      case "form.created":
        sessions.asked(data.form.id, data.form.sessionID, "question");
        break;
      case "form.replied":
      case "form.cancelled":
        sessions.answered(data.id, type === "form.cancelled");
        break;
    }
  }
}

/**
 * Allows the granted commands where only the rule for every command would ask. OpenCode does
 * not consult a plugin on what it denies, and a narrower rule that asks still asks.
 * @param {Context} context
 */
async function allowGranted(context) {
  /** @type {Map<string, string>} The whole command of each running call. */
  const commands = new Map();
  await context.tool.hook("execute.before", ({ tool, sessionID, id, input }) => {
    const command = /** @type {{ command?: unknown } | undefined} */ (input)?.command;
    if (tool === "shell" && typeof command === "string") commands.set(sessionID + id, command);
    else commands.delete(sessionID + id);
  });
  await context.tool.hook("execute.after", ({ sessionID, id }) => {
    commands.delete(sessionID + id);
  });
  await context.permission.hook("evaluate", async (check) => {
    const { sessionID, agent, action, resources, source } = check;
    if (check.effect !== "ask" || action !== "shell" || !agent || source?.type !== "tool") return;
    const command = commands.get(sessionID + source.id);
    // Another plugin may have rewritten the command since, so OpenCode's reading must agree.
    if (resources.length !== 1 || !command?.startsWith(resources[0])) return;
    if ((await judge(command)).verdict !== "literal") return;
    const { rules } = await permissionsIn(context, sessionID, agent);
    if (!singlesOut(rules, resources[0])) check.effect = "allow";
  });
}

/**
 * @param {Context} context
 * @param {string} sessionID
 * @param {string} [agentID] If it is not the conversation's own.
 * @returns {Promise<import("./rights.js").Permissions>}
 */
async function permissionsIn(context, sessionID, agentID) {
  const conversation = await context.session.get({ sessionID });
  const { data: agents } = await context.agent.list();
  // The default agent is listed first.
  const agent = agents.find(({ id }) => id === (agentID ?? conversation.agent ?? agents[0].id));
  if (!agent) throw new Error("the conversation's agent is gone");
  const rulesOf = (/** @type {typeof agent} */ { permissions }) =>
    [...permissions, ...(conversation.permissions ?? [])]
      .filter(({ action }) => matchesRule(action, "shell"))
      .map(({ resource, effect }) => ({ pattern: resource, action: effect }));
  return {
    rules: rulesOf(agent),
    subagents: agents.filter(({ mode }) => mode !== "primary").map(rulesOf),
  };
}

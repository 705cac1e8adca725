import { isMainThread } from "node:worker_threads";
import { relay } from "../config.js";
import { startedWithAuto } from "./rights.js";
import { matchesRule } from "./rules.js";
import { Sessions } from "./sessions.js";
import { relaysMark } from "./turns.js";
import { guard } from "./v1-guard.js";
import { turnFollowerV1 } from "./v1-turns.js";
import { toastStyle } from "./windows.js";

// The plugin for OpenCode 1. V1 in a name stands for that version.

/** @typedef {import("@opencode-ai/sdk/v2").Event} EventV1 */
/** @typedef {import("@opencode-ai/sdk/v2").Session} ConversationV1 */
/** @typedef {import("@opencode-ai/sdk/v2").Agent} AgentV1 */

// A key of the permissions that matches the tool "bash". It differs from the key "bash", so that
// adding it does not replace the rules that the person has under that key.
const onlyBash = "bash *";

const autoApprovedError =
  "Not run. Agent Relay passed a message to this session because it asks before commands, but " +
  "its window now approves them by itself. Do not retry: tell the user, who can prompt you to go on.";

// The statuses of a conversation in a turn. Kilo's "scheduled", for one, is not among them.
const turnStatuses = ["busy", "retry", "offline"];

/** @type {import("@opencode-ai/plugin").Plugin} */
export const server = (input) => serveAs({ tool: "opencode" }, input);

/**
 * @typedef {object} HostV1 OpenCode 1, or a tool that is built on it.
 * @property {string} tool
 * @property {boolean} [asksByDefault]
 * @property {boolean} [onlyWhenIdle] It must get no prompt during a turn.
 * @property {(conversation: any, config: any) => boolean} [isSandboxed]
 */

/**
 * @param {HostV1} host
 * @param {import("@opencode-ai/plugin").PluginInput} input
 * @returns {Promise<import("@opencode-ai/plugin").Hooks>}
 */
export async function serveAs(host, { client, directory }) {
  // The terminal interface runs its server in a worker. `opencode serve` has no window.
  const inWindow = !isMainThread;
  const autoApproves = inWindow ? startedWithAuto() : undefined;
  /** @type {object | undefined} */
  let settings;
  /** @type {Map<string, string | undefined>} The tool call of each open permission prompt. */
  const askingCalls = new Map();
  /** @type {Set<string | undefined>} Tool calls that were approved with no person to see them. */
  const autoApprovedCalls = new Set();
  /** @type {Map<string | undefined, string>} The command of each running call that relay's grant covers. */
  const grantedCalls = new Map();

  /** @param {string} id */
  async function lookUp(id) {
    const { data } = await client.session.get({ path: { id }, throwOnError: true });
    return /** @type {ConversationV1} */ (data);
  }

  /** @param {string} id @param {string} text */
  async function prompt(id, text) {
    // A prompt resets whichever of the agent, model and reasoning level it leaves out.
    const { agent, model } = await lookUp(id);
    const body = {
      agent,
      model: model && { providerID: model.providerID, modelID: model.id },
      variant: model?.variant,
      parts: [{ type: /** @type {const} */ ("text"), text, metadata: relaysMark }],
    };
    // /new gives no sign until its first prompt, so the conversation may be out of sight.
    /** @type {any} The client's types lack this event. */
    const show = { type: "tui.session.select", properties: { sessionID: id } };
    if (inWindow) await client.tui.publish({ body: show });
    await client.session.promptAsync({ path: { id }, body, throwOnError: true });
  }

  /**
   * @param {string} id
   * @returns {Promise<import("./rights.js").Permissions>}
   */
  async function permissionsOf(id) {
    const conversation = await lookUp(id);
    const { data } = await client.app.agents({ throwOnError: true });
    const agents = /** @type {AgentV1[]} */ (/** @type {unknown} */ (data));
    // Until its first prompt it names no agent. The default one is listed first.
    const agent = agents.find(({ name }) => name === (conversation.agent ?? agents[0].name));
    if (!agent) throw new Error(`there is no agent ${conversation.agent}`);
    const rulesOf = (/** @type {AgentV1} */ { permission }) =>
      [...permission, ...(conversation.permission ?? [])].filter((rule) =>
        matchesRule(rule.permission, "bash"),
      );
    return {
      rules: rulesOf(agent),
      subagents: agents.filter(({ mode }) => mode !== "primary").map(rulesOf),
      sandboxed: host.isSandboxed?.(conversation, settings),
    };
  }

  /** @param {EventV1} event */
  function followPermissions({ type, properties }) {
    if (type === "permission.asked") {
      const { id, sessionID, permission, metadata, tool } = properties;
      const awaitPerson = () => {
        askingCalls.set(id, tool?.callID);
        sessions.asked(id, sessionID, "permission");
      };
      const granted = grantedCalls.get(tool?.callID);
      grantedCalls.delete(tool?.callID);
      if (permission !== "bash" || !granted || granted !== metadata.command) return awaitPerson();
      // Kilo forgets our patterns whenever it saves its settings, as after "Always allow".
      const path = { id: sessionID, permissionID: id };
      client
        .postSessionIdPermissionsPermissionId({ path, body: { response: "once" } })
        .catch(awaitPerson);
    } else if (type === "permission.replied") {
      const { requestID, reply } = properties;
      const unseen = sessions.answered(requestID, reply === "reject");
      if (unseen && reply === "once") autoApprovedCalls.add(askingCalls.get(requestID));
      askingCalls.delete(requestID);
    }
  }

  const sessions = new Sessions({
    tool: host.tool,
    directory,
    pane: inWindow ? process.env.TMUX_PANE : undefined,
    windows: inWindow ? [process.pid] : [],
    onlyWhenIdle: host.onlyWhenIdle,
    autoApproves: () => autoApproves,
    lookUp,
    permissionsOf,
    prompt,
    toast: (_id, message) => client.tui.showToast({ body: { ...toastStyle, message } }),
  });
  const followTurns = turnFollowerV1(sessions);

  return {
    config: async (config) => {
      settings = config;
      // The originals may be in OpenCode's cache, where our patterns would outlast this plugin's guard.
      config.agent &&= structuredClone(config.agent);
      for (const scope of [config, ...Object.values(config.agent ?? {})]) allowProbe(scope);
      if (host.asksByDefault) allowProbeFirst(config);
    },
    // Not only bash goes by the rules for bash, so any tool that takes a command is guarded.
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      // Only the shell has a hook between its prompt and its work. Other tools are stopped before theirs.
      if (tool !== "bash" && sessions.hasOutgrownMessage(sessionID)) {
        throw new Error(autoApprovedError);
      }
      if (typeof args?.command !== "string") return;
      await sessions.join(sessionID);
      const permissions = await sessions.checkPermissions(sessionID);
      const { command, granted } = await guard(tool, args.command, permissions?.rules);
      args.command = command;
      if (granted) grantedCalls.set(callID, command);
    },
    "tool.execute.after": async ({ callID }) => void grantedCalls.delete(callID),
    event: ({ event }) => {
      followPermissions(/** @type {EventV1} */ (event));
      followTurns(/** @type {EventV1} */ (event));
      return followV1(sessions, /** @type {EventV1} */ (event));
    },
    // A resumed conversation is never "created". A synthetic prompt is not the person's.
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (parts.every((part) => part.type === "text" && part.synthetic)) return;
      await sessions.bringToFront(sessionID);
      if (parts.some((part) => part.type === "text" && part.metadata?.agentRelay)) return;
      const text = await sessions.collectFYIs(sessionID);
      if (!text) return;
      // Parts are ordered by id. The window does not show a synthetic one.
      const id = `${parts.at(-1)?.id}fyi`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      // A request for a title or a summary names the conversation too, but describes no environment.
      if (!sessionID || !system.some((text) => text.includes("<env>"))) return;
      const introduction = await sessions.introduction(sessionID);
      if (introduction) system.push(introduction);
    },
    // This runs after the permission prompt, and before the command.
    "shell.env": async ({ sessionID, callID }, { env }) => {
      if (callID && autoApprovedCalls.delete(callID)) throw new Error(autoApprovedError);
      if (!sessionID) return;
      await sessions.join(sessionID);
      env.AGENT_RELAY_SESSION = sessions.tokenOf(sessionID);
    },
    dispose: () => sessions.unload(),
  };
}

/** @param {Sessions} sessions @param {EventV1} event */
async function followV1(sessions, { type, properties }) {
  switch (type) {
    case "session.created":
      return sessions.bringToFront(properties.info.id);
    case "session.deleted":
      return sessions.remove(properties.info.id);
    case "session.updated":
      return sessions.permissionsChanged(properties.info.id);
    case "session.status":
      if (!turnStatuses.includes(properties.status.type)) {
        return sessions.update(properties.sessionID, { busy: false });
      }
      return sessions.update(properties.sessionID, { busy: true, turn: {} });
    case "session.error":
      return sessions.update(properties.sessionID ?? "", { turn: turnAfter(properties.error) });
    case "session.compacted":
      return sessions.update(properties.sessionID, { compacted: crypto.randomUUID() });
    case "question.asked":
      return sessions.asked(properties.id, properties.sessionID, "question");
    case "question.replied":
    case "question.rejected":
      return void sessions.answered(properties.requestID, type === "question.rejected");
  }
}

/**
 * @param {{ name: string, data: { message?: unknown } } | undefined} error
 * @returns {import("../poller.js").Turn}
 */
function turnAfter(error) {
  if (error?.name === "MessageAbortedError") return { interrupted: true };
  return { failure: String(error?.data.message ?? error?.name ?? "an unknown error") };
}

/**
 * Where bash asks by default, allows the probe's commands in memory. They go straight after
 * "*" because the last match wins, so the person's own narrower rules still hold.
 * @param {{ permission?: any } | undefined} scope
 */
function allowProbe(scope) {
  const permission = expand(scope?.permission);
  const key = "*" in expand(permission.bash) ? "bash" : "*";
  const rules = expand(permission[key]);
  if (!scope || rules["*"] !== "ask") return;
  const withOurs = insertAfter(rules, "*", ourRules());
  scope.permission =
    key === "bash"
      ? { ...permission, bash: withOurs }
      : insertAfter(permission, "*", { [onlyBash]: withOurs });
}

/**
 * A member that the object has already keeps its value and its place.
 * @param {object} object @param {string} key @param {object} members
 */
function insertAfter(object, key, members) {
  const added = Object.entries(members).filter(([name]) => !(name in object));
  const entries = Object.entries(object).flatMap((entry) =>
    entry[0] === key ? [entry, ...added] : [entry],
  );
  return Object.fromEntries(entries);
}

/**
 * Where bash asks with no rule at all, allows the probe's commands before every rule of the
 * person's, each of which then wins.
 * @param {{ permission?: any }} config
 */
function allowProbeFirst(config) {
  const permission = expand(config.permission);
  if (!(onlyBash in permission)) config.permission = { [onlyBash]: ourRules(), ...permission };
}

function ourRules() {
  return Object.fromEntries(relay.allow.map((pattern) => [pattern, "allow"]));
}

/** @param {any} rules An action for everything, or one for each pattern. */
function expand(rules) {
  return typeof rules === "string" ? { "*": rules } : (rules ?? {});
}

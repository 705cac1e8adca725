import { isMainThread } from "node:worker_threads";
import { relay } from "../link.js";
import { judge, matchesRule } from "./commands.js";
import { Sessions } from "./sessions.js";

/** @typedef {import("@opencode-ai/sdk/v2").Event} Event1 */
/** @typedef {import("@opencode-ai/sdk/v2").Session} Conversation1 */
/** @typedef {import("@opencode-ai/sdk/v2").Agent} Agent1 */

// To OpenCode 1, a pattern's * also covers globs, variables and redirections, and a plugin cannot
// ask. But it asks about a command with this line in it, which does nothing and matches no pattern.
const askingLine = "AGENT_RELAY_GUARD=ask true";

// A key of the permissions that matches the tool "bash", and leaves the person's own in its place.
const onlyBash = "bash *";

/** @type {import("@opencode-ai/plugin").Plugin} */
export const server = (input) => serveAs({ tool: "opencode", asksByDefault: false }, input);

/**
 * @param {{ tool: string, asksByDefault: boolean }} host OpenCode 1, or a tool that is built on it.
 * @param {import("@opencode-ai/plugin").PluginInput} input
 * @returns {Promise<import("@opencode-ai/plugin").Hooks>}
 */
export async function serveAs(host, { client, directory }) {
  // The terminal interface runs its server in a worker. `opencode serve` has no window.
  const inWindow = !isMainThread;
  let allowed = false;

  /** @param {string} id */
  async function lookUp(id) {
    const { data } = await client.session.get({ path: { id }, throwOnError: true });
    return /** @type {Conversation1} */ (data);
  }

  /** @param {string} id @param {string} text */
  async function prompt(id, text) {
    // A prompt resets whichever of the agent, model and reasoning level it leaves out.
    const { agent, model } = await lookUp(id);
    const body = {
      agent,
      model: model && { providerID: model.providerID, modelID: model.id },
      variant: model?.variant,
      parts: [{ type: /** @type {const} */ ("text"), text }],
    };
    // /new gives no sign until its first prompt, so the conversation may be out of sight.
    /** @type {any} The client's types lack this event. */
    const show = { type: "tui.session.select", properties: { sessionID: id } };
    if (inWindow) await client.tui.publish({ body: show });
    await client.session.promptAsync({ path: { id }, body, throwOnError: true });
  }

  /**
   * Says whether a conversation would run all these calls without our patterns.
   * @param {string} id
   * @param {string[]} calls
   */
  async function ownRulesAllow(id, calls) {
    const { agent, permission = [] } = await lookUp(id);
    const { data } = await client.app.agents({ throwOnError: true });
    const agents = /** @type {Agent1[]} */ (/** @type {unknown} */ (data));
    const rules = [...(agents.find(({ name }) => name === agent)?.permission ?? []), ...permission];
    const own = rules.filter(
      (rule) => matchesRule(rule.permission, "bash") && !relay.allow.includes(rule.pattern),
    );
    return calls.every(
      (call) => own.findLast((rule) => matchesRule(rule.pattern, call))?.action === "allow",
    );
  }

  const sessions = new Sessions({
    tool: host.tool,
    directory,
    pane: inWindow ? process.env.TMUX_PANE : undefined,
    windows: inWindow ? [process.pid] : [],
    lookUp,
    prompt,
  });

  return {
    config: async (config) => {
      allowed = [config, ...Object.values(config.agent ?? {})].map(allowProbe).includes(true);
      if (!host.asksByDefault) return;
      allowProbeFirst(config);
      allowed = true;
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!allowed || tool !== "bash") return;
      const { verdict, calls = [] } = await judge(args.command);
      if (verdict !== "ask" || (await ownRulesAllow(sessionID, calls).catch(() => false))) return;
      args.command = `${askingLine}\n${args.command}`;
    },
    event: ({ event }) => follow1(sessions, /** @type {Event1} */ (event)),
    // A resumed conversation is never "created". A synthetic prompt is not the person's.
    "chat.message": async ({ sessionID }, { parts }) => {
      if (parts.every((part) => part.type === "text" && part.synthetic)) return;
      await sessions.bringToFront(sessionID);
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (!sessionID) return;
      await sessions.join(sessionID);
      env.AGENT_RELAY_SESSION = sessions.tokenOf(sessionID);
    },
    dispose: () => sessions.unload(),
  };
}

/** @param {Sessions} sessions @param {Event1} event */
async function follow1(sessions, { type, properties }) {
  switch (type) {
    case "session.created":
      return sessions.bringToFront(properties.info.id);
    case "session.deleted":
      return sessions.remove(properties.info.id);
    case "session.status":
      if (properties.status.type === "idle") {
        return sessions.update(properties.sessionID, { busy: false });
      }
      return sessions.update(properties.sessionID, { busy: true, turn: {} });
    case "session.error":
      return sessions.update(properties.sessionID ?? "", { turn: turnAfter(properties.error) });
    case "session.compacted":
      return sessions.update(properties.sessionID, { compacted: crypto.randomUUID() });
    case "permission.asked":
    case "question.asked":
      return sessions.asked(properties.id, properties.sessionID);
    case "permission.replied":
      return sessions.answered(properties.requestID, properties.reply === "reject");
    case "question.replied":
    case "question.rejected":
      return sessions.answered(properties.requestID, type === "question.rejected");
  }
}

/**
 * @param {{ name: string, data: { message?: unknown } } | undefined} error
 * @returns {import("../link.js").Turn}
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
  if (!scope || rules["*"] !== "ask") return false;
  const withOurs = insertAfter(rules, "*", ourRules());
  scope.permission =
    key === "bash"
      ? { ...permission, bash: withOurs }
      : insertAfter(permission, "*", { [onlyBash]: withOurs });
  return true;
}

/** @param {object} object @param {string} key @param {object} members */
function insertAfter(object, key, members) {
  const entries = Object.entries(object).flatMap((entry) =>
    entry[0] === key ? [entry, ...Object.entries(members)] : [entry],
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

// Agent Relay for OpenCode. Written by `relay init`; `relay disable opencode` removes it.
//
// It tells the relay on this machine which sessions are open, and hands each one a pointer to
// its messages. With the relay down or uninstalled it does nothing.
import { spawn } from "node:child_process";

const relay = { probe: "", socket: "", allow: [""] };

/** @typedef {{ id: string, directory: string, token: string, status: string }} Session */
/** @typedef {{ session: string, ref: string, text: string }} Pointer */

/** @type {import("@opencode-ai/plugin").Plugin} */
async function server({ client, directory }) {
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** @type {Set<string>} Pointers handed over, until the relay has been told. */
  const handed = new Set();
  let changed = new AbortController();
  let listening = false;
  let disposed = false;
  let allowed = false;

  /** @param {string} id */
  const lookUp = async (id) => (await client.session.get({ path: { id } }).catch(() => {}))?.data;

  /**
   * Returns the session that speaks for id: a subagent speaks as its parent.
   * @param {string} id
   * @returns {Promise<Session | undefined>}
   */
  async function join(id) {
    if (sessions.has(id)) return sessions.get(id);
    const info = await lookUp(id);
    if (info?.parentID) return join(info.parentID);
    if (info && !sessions.has(id)) {
      sessions.set(id, { id, directory, token: crypto.randomUUID(), status: "" });
      report(id, "idle");
    }
    return sessions.get(id);
  }

  /** @param {string} id @param {string} status */
  function report(id, status) {
    const session = sessions.get(id);
    if (!session || session.status === status || session.status === "ended") return;
    session.status = status;
    changed.abort();
    if (!listening) listen();
  }

  /**
   * Sends the relay our state, and returns once it has pointers or the signal fires.
   * @param {AbortSignal} signal
   * @returns {Promise<Pointer[] | undefined>}
   */
  async function poll(signal) {
    const body = JSON.stringify({ sessions: [...sessions.values()], handed: [...handed] });
    const ended = [...sessions.values()].filter((session) => session.status === "ended");
    const request = { unix: relay.socket, method: "POST", body, signal };
    const answer = await (await fetch("http://relay/opencode/poll", request)).json();
    if (!answer.ok) return undefined;
    handed.clear();
    for (const { id } of ended) sessions.delete(id);
    return answer.data.pointers;
  }

  /** @param {Pointer} pointer */
  async function handOver({ session: id, ref, text }) {
    const info = /** @type {{ agent?: string } | undefined} */ (await lookUp(id));
    if (!info) return false;
    // Without its agent, the prompt would take a Plan session into Build.
    const body = { agent: info.agent, parts: [{ type: /** @type {const} */ ("text"), text }] };
    const { error } = await client.session.promptAsync({ path: { id }, body });
    if (!error) handed.add(ref);
    return !error;
  }

  async function listen() {
    listening = true;
    for (let failures = 0; sessions.size && !disposed; ) {
      changed = new AbortController();
      try {
        const pointers = await poll(changed.signal);
        let worked = Boolean(pointers);
        for (const pointer of pointers ?? []) worked = (await handOver(pointer)) && worked;
        failures = worked ? 0 : failures + 1;
      } catch {
        if (changed.signal.aborted) continue;
        failures++;
        startRelay();
      }
      if (failures) await pause(Math.min(100 * 2 ** failures, 15_000));
    }
    listening = false;
  }

  return {
    config: async (config) => {
      allowed = [config, ...Object.values(config.agent ?? {})].map(allowProbe).includes(true);
    },
    "tool.execute.before": async ({ tool }, { args }) => {
      if (allowed && tool === "bash" && reachesBeyondProbe(args.command)) {
        throw new Error("Run the Agent Relay command by itself, with no redirection or variable.");
      }
    },
    event: async ({ event }) => {
      if (event.type === "session.created") await join(event.properties.info.id);
      if (event.type === "session.deleted") report(event.properties.info.id, "ended");
      if (event.type === "session.status") {
        const { sessionID, status } = event.properties;
        report(sessionID, status.type === "idle" ? "idle" : "busy");
      }
    },
    // A resumed session is never "created".
    "chat.message": async ({ sessionID }) => void (await join(sessionID)),
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.AGENT_RELAY_SESSION = (await join(sessionID))?.token ?? "unknown";
    },
    dispose: async () => {
      disposed = true;
      for (const id of sessions.keys()) report(id, "ended");
      if (listening) await poll(AbortSignal.timeout(500)).catch(() => {});
    },
  };
}

/**
 * Where bash asks by default, allows the probe's commands in memory. They go straight after
 * "*" because the last match wins, so the person's own narrower rules still hold.
 * @param {{ permission?: any } | undefined} scope
 */
function allowProbe(scope) {
  /** @param {any} rules */
  const expand = (rules) => (typeof rules === "string" ? { "*": rules } : (rules ?? {}));
  const permission = expand(scope?.permission);
  const bash = expand(permission.bash ?? permission["*"]);
  if (!scope || bash["*"] !== "ask") return false;
  const ours = relay.allow.map((pattern) => [pattern, "allow"]);
  const rules = Object.entries(bash).flatMap((rule) =>
    rule[0] === "*" ? [rule, ...ours] : [rule],
  );
  scope.permission = { ...permission, bash: Object.fromEntries(rules) };
  return true;
}

/**
 * To OpenCode, a pattern's * also covers "> file", "< file" and "$SECRET". So those characters
 * may stand only in the quotes or the quoted here-document of one plain command.
 * @param {string} command
 */
function reachesBeyondProbe(command) {
  const plain =
    /^(?:[\w@%+=:,./ -]|'[^']*'|\\'|"[^"$`\\]*")*(?:<<'(\w+)'\n(?:(?!\1\n)[^\n]*\n)*\1)?$/;
  const risky = /agent-relay-probe'? relay /.test(command) && /[<>]|\$(?!\()/.test(command);
  return risky && !plain.test(command.trim());
}

/** The probe exits at once if a relay is running, or if setup has been undone. */
function startRelay() {
  try {
    spawn(relay.probe, ["relay", "serve"], { cwd: "/", env: {}, detached: true, stdio: "ignore" })
      .on("error", () => {})
      .unref();
  } catch {}
}

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds).unref());

export default { id: "agent-relay", server };

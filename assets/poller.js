import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { relay } from "./config.js";

/**
 * @typedef {object} Report What the relay is told about one session.
 * @property {string} id The conversation that takes its messages.
 * @property {string} token Tells apart the sessions of one process. Empty if there is only one.
 * @property {string} directory
 * @property {"idle" | "busy" | "waiting" | "ended"} status
 * @property {"confined" | "judged" | "free"} [rights] What it can do unasked. Left out if the tool does not show that.
 * @property {string} [name] One that the person gave it.
 * @property {string} [pane]
 * @property {boolean} [headless] It has no window of its own, so it may be another session's helper.
 * @property {string} [failure] The tool's words for why the latest turn got no answer.
 * @property {boolean} [interrupted] The person stopped the latest turn.
 * @property {string} [compacted] Changes each time that the conversation is compacted.
 */
/** @typedef {Pick<Report, "failure" | "interrupted">} Turn How a turn ended. */
/** @typedef {{ session: string, ref: string, text: string }} Pointer */

/**
 * Long-polls the relay. Each request reports this process's sessions, and each answer brings the
 * pointers to hand them.
 */
export class Poller {
  /** @type {Map<string, Report>} By token. */
  #sessions = new Map();
  /** @type {Set<string>} Pointers handed over, until the relay has been told. */
  #handed = new Set();
  /** @type {Map<string, import("./turn-log.js").FinishedTurn[]>} By token, until the relay has been told. */
  #finished = new Map();
  /** @type {Map<string, string>} The latest that the relay gave, by conversation. */
  #introductions = new Map();
  #changed = new AbortController();
  /** @type {Promise<void> | undefined} */
  #loop;
  /** @type {(() => void)[]} To call once the relay has taken the present state. */
  #awaitingRelay = [];
  /** @type {number | undefined} When a poll was sent that the relay has yet to take. */
  #unansweredSince;
  /** @type {string | undefined} The sessions' rights, as the relay has them. */
  #rightsAtRelay;
  #tool;
  #handOver;

  /**
   * @param {string} tool
   * @param {(id: string, text: string) => Promise<unknown>} handOver Resolves to false if the
   *   session must not be disturbed just now, and rejects if it could not take the text.
   */
  constructor(tool, handOver) {
    this.#tool = tool;
    this.#handOver = handOver;
  }

  /** @param {Report} session */
  report(session) {
    if (JSON.stringify(session) === JSON.stringify(this.#sessions.get(session.token))) return;
    this.#sessions.set(session.token, session);
    this.#changed.abort();
    this.#loop ??= this.#pollWhileOpen();
  }

  /**
   * Tells the relay of a turn that ran to its end. Call it before reporting the session as idle.
   * @param {string} token
   * @param {import("./turn-log.js").FinishedTurn | undefined} turn
   */
  finish(token, turn) {
    if (!turn) return;
    this.#finished.set(token, [...(this.#finished.get(token) ?? []).slice(-1), turn]);
    this.#changed.abort();
  }

  /**
   * Returns the text that tells a reported session its name and commands. If the relay does not
   * answer soon, that is the last text that it gave, or "". The relay takes it that the session's
   * model sees the text in every request.
   * @param {string} id
   * @returns {Promise<string>}
   */
  async introduction(id) {
    const isFirst = !this.#introductions.has(id);
    if (isFirst) this.#introductions.set(id, "");
    // Only the first call waits for a relay that is starting.
    const timeout = AbortSignal.timeout(this.#timeLeftOf(isFirst ? 5000 : 300));
    const ask = async () => {
      while (!(await this.#fetchIntroduction(id)) && isFirst && !timeout.aborted) await sleep(150);
    };
    await Promise.race([ask(), once(timeout, "abort")]);
    return this.#introductions.get(id) ?? "";
  }

  /**
   * @param {string} id
   * @returns {Promise<boolean>} Whether the relay gave it.
   */
  async #fetchIntroduction(id) {
    await this.#flush(); // so that the relay knows of the session, and of any compaction
    const data = await askRelay(`/${this.#tool}/introduction?session=${encodeURIComponent(id)}`);
    if (data?.text) this.#introductions.set(id, data.text);
    return Boolean(data?.text);
  }

  /**
   * Returns the pointer to a reported session's messages that were sent with --fyi, or "". The relay
   * counts it as handed over, so add it to the prompt that the person is submitting.
   * @param {string} id
   * @returns {Promise<string>}
   */
  async collectFYIs(id) {
    const timeout = AbortSignal.timeout(this.#timeLeftOf(1500));
    const ask = async () => {
      await this.#flush(); // so that the relay knows of the conversation
      if (timeout.aborted) return "";
      const path = `/${this.#tool}/fyis?session=${encodeURIComponent(id)}`;
      return (await askRelay(path, { method: "POST" }))?.text ?? "";
    };
    return Promise.race([ask(), once(timeout, "abort").then(() => "")]);
  }

  /**
   * Returns the sender and the first lines of a message to a session, or "". The text is escaped,
   * and is for the window only.
   * @param {string} token
   * @param {string} ref
   * @returns {Promise<string>}
   */
  async preview(token, ref) {
    const path = `/preview?${new URLSearchParams({ ref })}`;
    return (await askRelay(path, { headers: { "Relay-Session": token } }))?.text ?? "";
  }

  /**
   * Returns the replies that a session sent in a finished turn, its automatic ones included. Each
   * text is escaped, and is for the window only.
   * @param {string} id
   * @param {import("./turn-log.js").FinishedTurn} turn
   * @returns {Promise<{ text: string, automatic?: boolean }[]>}
   */
  async repliesIn(id, { began }) {
    const query = new URLSearchParams({ session: id, since: began });
    await this.#flush(); // so that the relay knows of the turn
    return (await askRelay(`/${this.#tool}/replies?${query}`))?.replies ?? [];
  }

  /**
   * Returns once the relay has the sessions' rights, or after a timeout. Call it before a command
   * runs, since the relay judges by them what the command reads or sends.
   */
  async flushRights() {
    if (this.#rightsAtRelay !== this.#rights()) await this.#flush();
  }

  #rights() {
    const sessions = [...this.#sessions.values()];
    return JSON.stringify(sessions.map(({ token, id, rights }) => [token, id, rights]));
  }

  /**
   * Counts a timeout from the poll that the relay has left unanswered, so that a frozen relay is
   * not waited for again at each prompt and command.
   * @param {number} milliseconds
   */
  #timeLeftOf(milliseconds) {
    const now = performance.now();
    return Math.max(0, Math.round(milliseconds - (now - (this.#unansweredSince ?? now))));
  }

  /** Returns once the relay has our latest reports, or after a timeout. */
  async #flush() {
    if (!this.#loop) return;
    const taken = new Promise((resolve) => this.#awaitingRelay.push(() => resolve(undefined)));
    this.#changed.abort();
    await Promise.race([taken, sleep(this.#timeLeftOf(5000), undefined, { ref: false })]);
  }

  /** Tells the relay that every session has ended. */
  async end() {
    for (const session of this.#sessions.values()) this.report({ ...session, status: "ended" });
    await Promise.race([this.#loop, sleep(500, undefined, { ref: false })]);
    this.#sessions.clear();
  }

  /** @param {string} token A session that another Poller will report from now on. */
  forget(token) {
    this.#sessions.delete(token);
    this.#changed.abort();
  }

  async #pollWhileOpen() {
    let failures = 0;
    while (this.#sessions.size) {
      this.#changed = new AbortController();
      try {
        const allHanded = await this.#deliver(await this.#poll(this.#changed.signal));
        failures = 0;
        if (!allHanded) await this.#backOff(1000);
      } catch (error) {
        this.#rightsAtRelay = undefined; // the next relay may not have them
        if (error instanceof Error && "code" in error) startRelay();
        failures++;
        await this.#backOff(Math.min(100 * 2 ** failures, 15_000));
      }
    }
    this.#loop = undefined;
  }

  /** @param {number} milliseconds A change of state ends the wait sooner. */
  #backOff(milliseconds) {
    const options = { ref: false, signal: this.#changed.signal };
    return sleep(milliseconds, undefined, options).catch(() => {});
  }

  /**
   * Sends our state, and returns once the relay has pointers or the state has changed.
   * @param {AbortSignal} changed
   * @returns {Promise<Pointer[]>}
   */
  async #poll(changed) {
    const change = once(changed, "abort");
    const sessions = [...this.#sessions.values()];
    // The headers come once the relay has taken the state. Waiting for them keeps reports in order.
    const awaiting = this.#awaitingRelay.splice(0);
    const finished = new Map(this.#finished);
    const state = {
      sessions: sessions.map((session) => ({ ...session, finished: finished.get(session.token) })),
      handed: [...this.#handed],
    };
    const rights = this.#rights();
    this.#rightsAtRelay = this.#rightsAtRelay === rights ? rights : undefined;
    this.#unansweredSince = performance.now();
    const path = `/${this.#tool}/poll`;
    const response = await call({ method: "POST", path }, state).finally(() => {
      this.#unansweredSince = undefined;
      for (const resume of awaiting) resume();
    });
    if (response.statusCode !== 200) {
      response.resume();
      this.#finished.clear(); // if they made the request too large, they would do so every time
      throw new Error("the relay refused the poll");
    }
    this.#rightsAtRelay = rights;
    this.#handed.clear();
    for (const [token, turns] of finished) {
      if (this.#finished.get(token) === turns) this.#finished.delete(token);
    }
    for (const { token, status } of sessions) {
      const stillEnded = status === "ended" && this.#sessions.get(token)?.status === "ended";
      if (stillEnded) this.#sessions.delete(token);
    }
    /** @type {any} */
    const answer = await Promise.race([json(response), change]);
    response.destroy();
    return changed.aborted ? [] : answer.data.pointers;
  }

  /**
   * @param {Pointer[]} pointers
   * @returns {Promise<boolean>} False if some must wait.
   */
  async #deliver(pointers) {
    const ids = [...new Set(pointers.map((pointer) => pointer.session))];
    const deliveries = ids.map(async (id) => {
      const own = pointers.filter((pointer) => pointer.session === id);
      const text = own.map((pointer) => pointer.text).join("\n\n");
      if ((await this.#handOver(id, text)) === false) return false;
      for (const { ref } of own) this.#handed.add(ref);
      return true;
    });
    const results = await Promise.allSettled(deliveries);
    if (results.some((result) => result.status === "rejected")) throw new Error("not handed over");
    return results.every((result) => result.status === "fulfilled" && result.value);
  }
}

/**
 * @param {string} path
 * @param {import("node:http").RequestOptions} [options]
 * @returns {Promise<any>} The answer's data, or undefined if the relay gives none in time.
 */
async function askRelay(path, options) {
  try {
    /** @type {any} */
    const answer = await json(await call({ path, ...options, signal: AbortSignal.timeout(5000) }));
    return answer.data;
  } catch {
    return undefined;
  }
}

/**
 * @param {import("node:http").RequestOptions} options
 * @param {object} [body]
 * @returns {Promise<import("node:http").IncomingMessage>}
 */
function call(options, body) {
  return new Promise((resolve, reject) => {
    request({ socketPath: relay.socket, agent: false, ...options }, resolve)
      .on("error", reject)
      .end(JSON.stringify(body));
  });
}

/** The probe exits at once if a relay is running, or if setup has been undone. */
function startRelay() {
  try {
    spawn(relay.probe, ["relay", "serve"], { cwd: "/", env: {}, detached: true, stdio: "ignore" })
      .on("error", () => {})
      .unref();
  } catch {}
}

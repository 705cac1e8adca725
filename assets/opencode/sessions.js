import { Poller } from "../poller.js";
import { AutoApproval, rightsOf } from "./rights.js";
import { Turns } from "./turns.js";
import { isRunning } from "./windows.js";

/**
 * @typedef {object} Session What the relay lists under one name: a terminal window with all its
 *   conversations, or else a single conversation. Subagents belong to their parent's.
 * @property {string} token
 * @property {string} front The conversation that was last shown or typed in, which gets the messages.
 * @property {number[]} windows The processes that show it. A session with none never closes.
 * @property {string} [pane]
 * @property {number} [heard] When a window last reported showing the session.
 */
/**
 * @typedef {object} Activity What one conversation is doing.
 * @property {boolean} [busy] It is in a turn.
 * @property {import("../poller.js").Turn} [turn] How its latest turn ended, or will unless it goes on.
 * @property {string} [compacted] A mark of its latest compaction.
 * @property {number} [promptedAt] When it got a prompt whose turn has not begun yet.
 * @property {boolean} [messagedAsConfined] This turn took a message while the session counted as confined.
 */
/**
 * @typedef {object} Prompt A dialog that awaits the person.
 * @property {string} conversation
 * @property {"permission" | "question"} kind
 * @property {number} since
 */
/** @typedef {import("./rights.js").Permissions} Permissions */
/**
 * @typedef {object} OpenCode What differs between OpenCode's versions.
 * @property {string} tool Its id, or that of the tool that is built on it.
 * @property {string} directory
 * @property {string} [pane]
 * @property {(id: string) => Promise<{ parentID?: string } | undefined>} lookUp
 * @property {(id: string) => Promise<Permissions>} permissionsOf
 * @property {(window: number) => boolean | undefined} autoApproves By its flags and settings.
 * @property {boolean} [onlyWhenIdle] It must get no prompt during a turn.
 * @property {number[]} [windows] Those that the server belongs to. A server that
 *   windows share has none, and a conversation there is a session only once a window shows it.
 * @property {(id: string, text: string) => Promise<void>} prompt
 * @property {(id: string, text: string) => Promise<unknown>} toast Shows text that the model does not see.
 * @property {boolean} [cutsCommands] Its window cuts a reply's command off before the reply's text.
 */

/** In milliseconds. A prompt that has begun no turn by then has failed. */
const turnStartTimeout = 30_000;

/** The sessions in one project folder. */
export class Sessions {
  /** @type {Map<string, Session>} By the id of each conversation in it. */
  #owners = new Map();
  /** @type {Set<string>} */
  #subagents = new Set();
  /** @type {Map<string, Activity>} By conversation. */
  #activities = new Map();
  /** @type {Map<string, Turns>} By conversation. */
  #turns = new Map();
  /** @type {Map<string, Prompt>} */
  #openPrompts = new Map();
  /** @type {Map<string, Permissions | undefined>} By conversation, once they have been looked up. */
  #permissions = new Map();
  /** @type {Map<string, Promise<Permissions | undefined>>} The latest look-up of each conversation's. */
  #lookUps = new Map();
  /** @type {WeakMap<Session, AutoApproval>} */
  #approvals = new WeakMap();
  #poller;
  #watch = setInterval(() => this.#reportAll(), 1000).unref(); // a window closes with no event
  #openCode;

  /** @param {OpenCode} openCode */
  constructor(openCode) {
    this.#openCode = openCode;
    this.#poller = new Poller(openCode.tool, (id, text) => this.#handOver(id, text));
    for (const session of awaitingReload().get(openCode.directory) ?? []) {
      this.#owners.set(session.front, session);
    }
    awaitingReload().delete(openCode.directory);
    this.#reportAll();
  }

  /**
   * Returns the session that a conversation speaks as, and starts one if there is none.
   * @param {string} id
   * @returns {Promise<Session | undefined>}
   */
  async join(id) {
    if (this.#owners.has(id)) return this.#owners.get(id);
    const info = await this.#openCode.lookUp(id).catch(() => {});
    if (!info) return undefined;
    if (info.parentID) this.#subagents.add(id);
    const session = info.parentID ? await this.join(info.parentID) : this.#sessionFor(id);
    if (session) this.#owners.set(id, session);
    this.#reportAll();
    return session;
  }

  /** @param {string} id A conversation that has been created or typed in. */
  async bringToFront(id) {
    if (!this.isBusy(id)) this.update(id, { promptedAt: Date.now() });
    this.#reportAll(); // its last window may have only just closed
    const session = await this.join(id);
    if (session && !this.#subagents.has(id)) session.front = id;
    this.#reportAll();
  }

  /** @param {import("./windows.js").Screen} screen */
  show({ pid, id, pane }) {
    let session = this.#all().find(({ windows }) => windows.includes(pid));
    if (session?.front !== id) session = this.#switch(pid, session, id);
    if (session) Object.assign(session, { pane, heard: Date.now() });
    this.#reportAll();
  }

  /**
   * Looks up a conversation's permissions afresh, and returns them once the relay has its rights.
   * @param {string} id
   */
  async checkPermissions(id) {
    const permissions = await this.#lookUpPermissions(id);
    const front = this.#owners.get(id)?.front;
    if (front && front !== id) await this.#lookUpPermissions(front);
    await this.#poller.flushRights();
    return permissions;
  }

  /**
   * Returns the text for a conversation's system prompt. A subagent gets none, as no answer would wake it.
   * @param {string} id
   */
  async introduction(id) {
    const session = await this.#reportedSession(id);
    return session ? this.#poller.introduction(session.front) : "";
  }

  /**
   * Returns the pointer to the FYIs, to go with a prompt of the person's, or "".
   * @param {string} id
   */
  async collectFYIs(id) {
    const session = await this.#reportedSession(id);
    return session?.front === id ? this.#poller.collectFYIs(id) : "";
  }

  /** @param {string} id A conversation. If it is a subagent's, there is no result. */
  async #reportedSession(id) {
    const session = await this.join(id);
    if (!session || this.#subagents.has(id)) return undefined;
    // A session is not reported until its permissions are known.
    if (!this.#permissions.has(session.front)) await this.#lookUpPermissions(session.front);
    return session;
  }

  /** @param {string} [id] The conversation whose agent or rules may have changed. With none, any. */
  permissionsChanged(id) {
    for (const { front } of this.#all()) if (!id || id === front) this.#lookUpPermissions(front);
  }

  /** @param {string} id */
  tokenOf(id) {
    return this.#owners.get(id)?.token ?? "unknown";
  }

  /** @param {string} id */
  isBusy(id) {
    return Boolean(this.#activities.get(id)?.busy);
  }

  /** @param {string} id */
  turnsOf(id) {
    const turns = this.#turns.get(id) ?? new Turns();
    this.#turns.set(id, turns);
    return turns;
  }

  /** @param {string} id @param {boolean} fromRelay True only if the prompt is known to be relay's own. */
  prompted(id, fromRelay) {
    // A subagent's parent prompts it once, so a prompt after it has begun may be the person's.
    if (this.#subagents.has(id) && this.turnsOf(id).hasResponded) this.#withholdClosings(id);
    this.turnsOf(id).prompt(fromRelay);
  }

  /** @param {string} id @param {Activity} change */
  update(id, change) {
    const activity = { ...this.#activities.get(id), ...change };
    this.#activities.set(id, activity);
    if (change.busy !== undefined) activity.promptedAt = undefined;
    if (change.busy === false) {
      activity.messagedAsConfined = false;
      for (const [key, { conversation }] of this.#openPrompts) {
        if (conversation === id) this.#openPrompts.delete(key);
      }
      this.#endTurn(id, activity.turn);
    }
    this.#reportAll();
  }

  /** @param {string} key @param {string} conversation @param {Prompt["kind"]} kind */
  asked(key, conversation, kind) {
    this.#openPrompts.set(key, { conversation, kind, since: performance.now() });
    this.#reportAll();
  }

  /**
   * @param {string} key
   * @param {boolean} refused The person refused, as with Esc, which ends the turn.
   * @returns {boolean} Whether the window approved the prompt by itself, in a turn that took a
   *   message only because the session counted as confined.
   */
  answered(key, refused) {
    const prompt = this.#openPrompts.get(key);
    if (!prompt) return false;
    // The person can add words to a refusal, but not to an approval.
    if (refused || prompt.kind === "question") this.#withholdClosings(prompt.conversation);
    this.#openPrompts.delete(key);
    const session = this.#owners.get(prompt.conversation);
    const approved = session && prompt.kind === "permission" && !refused;
    const unasked =
      approved && this.#approvalOf(session).noteApproved(performance.now() - prompt.since);
    this.update(prompt.conversation, refused ? { turn: { interrupted: true } } : {});
    return Boolean(unasked && this.#activities.get(session.front)?.messagedAsConfined);
  }

  /**
   * @param {string} id
   * @returns {boolean} Whether the turn took a message only because the session counted as
   *   confined, and its window has since been seen to approve prompts by itself.
   */
  hasOutgrownMessage(id) {
    const session = this.#owners.get(id);
    if (!session || !this.#activities.get(session.front)?.messagedAsConfined) return false;
    return this.#approvalOf(session).isOn !== false;
  }

  /** @param {string} id A conversation that is deleted, or has left this folder. */
  remove(id) {
    const session = this.#owners.get(id);
    if (session?.front === id) this.#end(session);
    this.#owners.delete(id);
    this.#subagents.delete(id);
    this.update(id, { busy: false });
    this.#activities.delete(id);
    this.#turns.delete(id);
    this.#permissions.delete(id);
    this.#lookUps.delete(id);
  }

  /**
   * Ends the sessions that are not on screen. The others wait a while for the next load of the
   * plugin, since OpenCode reloads it while windows stay open.
   */
  async unload() {
    clearInterval(this.#watch);
    const { directory } = this.#openCode;
    const shown = this.#all().filter((session) => session.windows.some(isRunning));
    this.#owners.clear();
    awaitingReload().set(directory, shown);
    for (const { token } of shown) this.#poller.forget(token);
    setTimeout(() => {
      if (awaitingReload().get(directory) !== shown) return;
      for (const session of shown) this.#reportOne(session, "ended");
    }, 30_000).unref();
    await this.#poller.end();
  }

  /**
   * A conversation joins the session of the server's own window, if it has one.
   * @param {string} id
   */
  #sessionFor(id) {
    const { windows } = this.#openCode;
    if (!windows || this.#owners.has(id)) return this.#owners.get(id);
    const sharing = this.#all().find((session) => session.windows.includes(windows[0]));
    return sharing ?? { token: crypto.randomUUID(), front: id, windows };
  }

  /**
   * Returns a window's session once it has gone to another conversation. The session goes with it,
   * unless that would take it from another window, or another window shows the conversation.
   * @param {number} pid
   * @param {Session | undefined} before
   * @param {string | undefined} id
   */
  #switch(pid, before, id) {
    const others = before?.windows.filter((other) => other !== pid && isRunning(other)) ?? [];
    if (before && others.length) before.windows = others;
    const own = others.length ? undefined : before;
    const shared = this.#all().find(({ front }) => front === id);
    if (own && (shared || !id)) this.#end(own);
    if (!id) return undefined;
    const session = shared ?? own ?? { token: crypto.randomUUID(), front: id, windows: [] };
    session.front = id;
    session.windows = [...new Set([...session.windows, pid])];
    this.#owners.set(id, session);
    return session;
  }

  /** @param {string} id @param {string} text */
  async #handOver(id, text) {
    const session = this.#owners.get(id);
    if (!session || isClosed(session)) throw new Error("nobody is looking at it");
    if (session.heard && Date.now() - session.heard > 6000) throw new Error("it is suspended");
    const status = this.#statusOf(session);
    const { promptedAt = 0, messagedAsConfined } = this.#activities.get(session.front) ?? {};
    const inTurn = status === "busy" || Date.now() - promptedAt < turnStartTimeout;
    if (status === "waiting" || (inTurn && this.#openCode.onlyWhenIdle)) return false;
    this.update(session.front, {
      promptedAt: Date.now(),
      messagedAsConfined: messagedAsConfined || this.#rightsOf(session) === "confined",
    });
    await this.#openCode.prompt(session.front, text);
    return true;
  }

  /** @param {string} id A conversation in which the person has had a say. Its parent hears of that. */
  #withholdClosings(id) {
    for (const [other, turns] of this.#turns) {
      if (this.#owners.get(other) === this.#owners.get(id)) turns.withhold();
    }
  }

  /** @param {string} id @param {Activity["turn"]} outcome */
  #endTurn(id, outcome) {
    const turns = this.turnsOf(id);
    const session = this.#subagents.has(id) ? undefined : this.#owners.get(id);
    if (!session || outcome?.failure !== undefined || outcome?.interrupted) return turns.abandon();
    // The relay goes by when a message was read, so it cannot tell overlapping turns apart.
    if (session.front !== id || this.#statusOf(session) !== "idle") turns.withhold();
    const turn = turns.finish();
    this.#poller.finish(session.token, turn);
    if (turn && session.windows.length) this.#showReplies(session.front, turn).catch(() => {});
  }

  /** @param {string} id @param {import("../turn-log.js").FinishedTurn} turn */
  async #showReplies(id, turn) {
    const replies = await this.#poller.repliesIn(id, turn);
    const unseen = replies.filter(({ automatic }) => automatic || this.#openCode.cutsCommands);
    if (unseen.length) await this.#openCode.toast(id, unseen.map(({ text }) => text).join("\n"));
  }

  /** @param {string} id */
  async #lookUpPermissions(id) {
    const lookUp = this.#openCode.permissionsOf(id).catch(() => undefined);
    this.#lookUps.set(id, lookUp);
    const permissions = await lookUp;
    const isLatest = this.#lookUps.get(id) === lookUp;
    if (isLatest || !this.#permissions.has(id)) this.#permissions.set(id, permissions);
    this.#reportAll();
    return permissions;
  }

  /** @param {Session} session */
  #approvalOf(session) {
    const approval = this.#approvals.get(session) ?? new AutoApproval();
    this.#approvals.set(session, approval);
    return approval;
  }

  /** @param {Session} session */
  #rightsOf(session) {
    const approval = this.#approvalOf(session);
    const declared = session.windows.filter(isRunning).map(this.#openCode.autoApproves);
    const allKnown = declared.length > 0 && !declared.includes(undefined);
    approval.declare(declared.includes(true) || (allKnown ? false : undefined));
    for (const { conversation, kind, since } of this.#openPrompts.values()) {
      if (kind !== "permission" || this.#owners.get(conversation) !== session) continue;
      approval.noteOpen(performance.now() - since);
    }
    return rightsOf(this.#permissions.get(session.front), approval.isOn);
  }

  #reportAll() {
    for (const session of this.#all()) {
      const status = this.#statusOf(session);
      // A turn goes on after its window has closed, and may still have a reply to send.
      if (isClosed(session) && status !== "busy") this.#end(session);
      // A report without its rights would have the relay hold messages for no reason.
      else if (this.#permissions.has(session.front)) this.#reportOne(session, status);
      else if (!this.#lookUps.has(session.front)) this.#lookUpPermissions(session.front);
    }
  }

  /** @param {Session} session */
  #statusOf(session) {
    /** @param {string} id */
    const owns = (id) => this.#owners.get(id) === session;
    if ([...this.#openPrompts.values()].some(({ conversation }) => owns(conversation)))
      return "waiting";
    return [...this.#activities].some(([id, { busy }]) => busy && owns(id)) ? "busy" : "idle";
  }

  /** @param {Session} session */
  #end(session) {
    for (const [id, owner] of this.#owners) if (owner === session) this.#owners.delete(id);
    this.#reportOne(session, "ended");
  }

  /** @param {Session} session @param {import("../poller.js").Report["status"]} status */
  #reportOne(session, status) {
    const { front: id, token, windows, pane = this.#openCode.pane } = session;
    const { directory } = this.#openCode;
    const headless = windows.length === 0;
    const { turn: latest, compacted } = this.#activities.get(id) ?? {};
    const turn = status === "idle" ? latest : undefined;
    const rights = this.#rightsOf(session);
    this.#poller.report({
      id,
      token,
      directory,
      status,
      rights,
      pane,
      headless,
      ...turn,
      compacted,
    });
  }

  #all() {
    return [...new Set(this.#owners.values())];
  }
}

/** @param {Session} session */
function isClosed({ windows }) {
  return windows.length > 0 && !windows.some(isRunning);
}

/**
 * The sessions that wait for the plugin's next load. They outlive this module, and an upgrade may
 * load another build of it, so the fields of a Session must keep their names.
 * @returns {Map<string, Session[]>} By folder.
 */
function awaitingReload() {
  const key = Symbol.for("agent-relay.awaiting-reload");
  const shared = /** @type {any} */ (globalThis);
  shared[key] ??= new Map();
  return shared[key];
}

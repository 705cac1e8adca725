import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { allowsAnyCommand } from "./rules.js";

/**
 * @typedef {object} Permissions What decides on one conversation's commands.
 * @property {import("./rules.js").Rule[]} rules
 * @property {import("./rules.js").Rule[][]} subagents The rules of each agent that it can start.
 * @property {boolean} [sandboxed]
 */

const autoFlags = ["--auto", "--yolo", "--dangerously-skip-permissions"];

/** In milliseconds: no person reads a prompt this quickly, and no window takes that long. */
const quickerThanAPerson = 500;
const slowerThanAWindow = 5000;

/**
 * Works out whether a session's window approves permission prompts by itself. OpenCode's server is
 * never told, and in OpenCode 1 the person can switch it on without any event. So besides the
 * window's flags and settings, this goes by how long each prompt stays open.
 */
export class AutoApproval {
  /** @type {boolean | undefined} Undefined while it is not known. */
  isOn;
  /** @type {boolean | undefined} */
  #declared;

  /** @param {boolean | undefined} declared What the window's flags and settings say. */
  declare(declared) {
    if (declared !== this.#declared) this.isOn = declared;
    this.#declared = declared;
  }

  /** @param {number} milliseconds How long a prompt has been open. */
  noteOpen(milliseconds) {
    // Without a window of its own, a session may have any number of clients.
    if (milliseconds <= slowerThanAWindow || this.#declared === undefined) return;
    // A window that was told to approve may only have been suspended, so it is never called confined.
    this.isOn = this.#declared ? undefined : false;
  }

  /**
   * @param {number} milliseconds How long a prompt was open before it was approved.
   * @returns {boolean} Whether the window seems to have approved it.
   */
  noteApproved(milliseconds) {
    if (milliseconds >= quickerThanAPerson) return false;
    // It may have been a stray key, which alone is too little to call the session free.
    this.isOn = this.#declared || undefined;
    return true;
  }
}

/**
 * @param {Permissions | undefined} permissions
 * @param {boolean | undefined} autoApproves
 * @returns {import("../poller.js").Report["rights"]}
 */
export function rightsOf(permissions, autoApproves) {
  if (!permissions) return undefined;
  const { rules, subagents, sandboxed } = permissions;
  const asked = rules.map((rule) => (rule.action === "ask" ? { ...rule, action: "allow" } : rule));
  // Kilo's sandbox does nothing on a machine that cannot run it, so the rights there are unknown.
  if (allowsAnyCommand(autoApproves ? asked : rules)) return sandboxed ? undefined : "free";
  return autoApproves === false && !subagents.some(allowsAnyCommand) ? "confined" : undefined;
}

/** Says whether this process was told to approve every prompt, or undefined if that is not clear. */
export function startedWithAuto() {
  const words = commandLine();
  return words && hasAutoFlag(words, process.platform === "linux");
}

/**
 * @param {string[]} words
 * @param {boolean} areArguments Otherwise they were split at every space, even inside a first prompt.
 */
export function hasAutoFlag(words, areArguments) {
  const promptAt = areArguments ? -1 : words.findIndex((word) => word.startsWith("--prompt"));
  const outsidePrompt = promptAt < 0 ? words : words.slice(0, promptAt);
  if (outsidePrompt.some((word) => autoFlags.includes(word))) return true;
  return words.some((word) => /^--(auto$|auto=|yolo|dangerously)/.test(word)) ? undefined : false;
}

/** A worker's process.argv lacks the arguments of its process. */
function commandLine() {
  try {
    if (process.platform === "linux") return readFileSync("/proc/self/cmdline", "utf8").split("\0");
    const options = ["-ww", "-o", "args=", "-p", String(process.pid)];
    return execFileSync("/bin/ps", options, { encoding: "utf8" }).split(/\s+/);
  } catch {
    return undefined;
  }
}

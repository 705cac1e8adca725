import { spawn as spawnProbe } from "node:child_process";
import { text as readText } from "node:stream/consumers";
import { relay } from "../config.js";
import { matchesRule } from "./rules.js";

/** @typedef {{ verdict: "unrelated" | "literal" | "ask", calls?: string[] }} Judgement */

/**
 * Asks the probe about a command that one of our patterns could cover, whole or in part. With no
 * answer, the verdict is "ask".
 * @param {string} command
 * @returns {Promise<Judgement>}
 */
export async function judge(command) {
  const couldCover = (/** @type {string} */ pattern) =>
    matchesRule(`*${pattern.replace(/ ?\*$/, "")}*`, command);
  if (!relay.allow.some(couldCover)) return { verdict: "unrelated" };
  /** @type {Judgement} */
  const unanswered = { verdict: "ask", calls: [relay.probe] };
  const judgement = await askProbe(command).catch(() => unanswered);
  return judgement.verdict === "literal" || judgement.calls ? judgement : unanswered;
}

/**
 * @param {string} command
 * @returns {Promise<Judgement>}
 */
async function askProbe(command) {
  const words = ["relay", "judge", relay.probe, relay.socket];
  const probe = spawnProbe(relay.probe, words, { cwd: "/", env: {}, timeout: 30_000 });
  // After either failure there is no answer to parse.
  probe.on("error", () => {});
  probe.stdin.on("error", () => {}).end(command);
  return JSON.parse(await readText(probe.stdout));
}

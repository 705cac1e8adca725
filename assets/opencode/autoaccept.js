import { readFileSync as readSettings } from "node:fs";
import { homedir } from "node:os";
import { join as joinPath } from "node:path";
import { startedWithAuto } from "./rights.js";

const byFlag = startedWithAuto();

/**
 * Says whether this window of OpenCode 2 approves every prompt, or undefined if that is not clear.
 * Its settings dialog saves the choice in cli.json, which every open window follows.
 */
export function windowAutoApproves() {
  if (byFlag !== false) return byFlag;
  try {
    const inline = process.env.OPENCODE_CLI_CONFIG_CONTENT ?? "";
    return (modeIn(inline) ?? modeIn(savedSettings())) === "autoaccept";
  } catch {
    return undefined;
  }
}

function savedSettings() {
  const { OPENCODE_CONFIG_DIR, XDG_CONFIG_HOME } = process.env;
  const usual = joinPath(XDG_CONFIG_HOME || joinPath(homedir(), ".config"), "opencode");
  try {
    return readSettings(joinPath(OPENCODE_CONFIG_DIR || usual, "cli.json"), "utf8");
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ENOENT") return "";
    throw error;
  }
}

/** @param {string} settings JSON, which may have comments. OpenCode runs in Bun. */
function modeIn(settings) {
  const { Bun } = /** @type {any} */ (globalThis);
  return settings.trim() ? Bun.JSONC.parse(settings).session?.permissions : undefined;
}

import { existsSync, readdirSync } from "node:fs";
import { dirname, resolve as resolvePath } from "node:path";
import { fileURLToPath } from "node:url";

/** Copilot CLI names itself through the setting that we replace, so ours says the same. */
const preamble = "You are the GitHub Copilot CLI, a terminal assistant built by GitHub.";

/**
 * Returns the setting that has Copilot ask us for the end of its system prompt whenever it builds
 * that. So joining does not wait for the relay.
 *
 * A conversation has only one such setting, and the last extension to join replaces it. Where
 * another extension might lose its own, this returns none, and the first message has the introduction.
 * @param {() => Promise<string>} introduction
 * @returns {import("@github/copilot-sdk").SystemMessageConfig | undefined}
 */
export function systemMessageWith(introduction) {
  if (hasOtherExtensions()) return undefined;
  /** @param {string} section */
  const action = async (section) => `${section}\n\n${await introduction()}`.trim();
  return {
    mode: "customize",
    sections: { preamble: { action: "replace", content: preamble }, last_instructions: { action } },
  };
}

function hasOtherExtensions() {
  const ofUser = resolvePath(fileURLToPath(import.meta.url), "../..");
  if (readdirSync(ofUser).some((name) => name !== "agent-relay" && !name.startsWith("."))) {
    return true;
  }
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(resolvePath(folder, ".github/extensions"))) return true;
  }
  return false;
}

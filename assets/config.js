import { homedir } from "node:os";
import { join as joinPath } from "node:path";

// The probe, the relay's socket and the command patterns to allow. Setup fills them in.
export const relay = { probe: "", socket: "", allow: [""] };
expandHome(relay);

/**
 * Puts this machine's home in place of ~/ in a portable configuration, so that the patterns match
 * the commands that sessions are handed.
 * @param {{ probe: string, socket: string, allow: string[] }} config
 */
function expandHome(config) {
  for (const key of /** @type {const} */ (["probe", "socket"])) {
    if (!config[key].startsWith("~/")) continue;
    const rest = config[key].slice("~/".length);
    const path = joinPath(homedir(), rest);
    const respell = (/** @type {string} */ pattern) =>
      pattern.replace(`~/${shellWord(rest)}`, () => shellWord(path));
    config[key] = path;
    config.allow = /[*()\p{Cc}]/u.test(path) ? [] : config.allow.map(respell); // no pattern can hold these
  }
}

/**
 * Quotes text as one shell word, exactly as the relay does in the commands that it hands out.
 * @param {string} text
 */
function shellWord(text) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

import { relay } from "../link.js";

/**
 * Says whether text is one command with only literal words, and at most a quoted here-document.
 * @param {string} command
 */
export function isLiteral(command) {
  const literal =
    /^(?:[\w@%+=:,./ -]|'[^']*'|\\'|"[^"$`\\]*")*(?:<<'(\w+)'\n(?:(?!\1\n)[^\n]*\n)*\1)?$/;
  return literal.test(command.trim());
}

/**
 * Says whether text starts as one of the commands that setup showed.
 * @param {string} command
 */
export function isGranted(command) {
  return relay.allow.some((pattern) =>
    pattern.endsWith("*") ? command.startsWith(pattern.slice(0, -1)) : command.trim() === pattern,
  );
}

/**
 * Matches as OpenCode's permission rules do: * is any text, ? is any character, and a closing
 * " *" may match nothing.
 * @param {string} pattern
 * @param {string} text
 */
export function matchesRule(pattern, text) {
  const source = pattern
    .replaceAll("\\", "/")
    .replace(/[.+^${}()|[\]]/g, "\\$&")
    .replaceAll("?", ".")
    .replaceAll("*", ".*")
    .replace(/ \.\*$/, "( .*)?");
  return new RegExp(`^${source}$`, "s").test(text.replaceAll("\\", "/"));
}

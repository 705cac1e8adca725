/**
 * @typedef {object} Rule One of OpenCode's permission rules for the shell. The last match wins.
 * @property {string} pattern
 * @property {string} action "allow", "ask" or "deny"
 */

/**
 * @param {Rule[]} rules
 * @param {string} command
 */
export function actionFor(rules, command) {
  return rules.findLast(({ pattern }) => matchesRule(pattern, command))?.action ?? "ask";
}

/**
 * Says whether the rules run a command that none of them names.
 * @param {Rule[]} rules
 */
export function allowsAnyCommand(rules) {
  return actionFor(rules, "some-program some-argument") === "allow";
}

/**
 * Says whether a rule that is narrower than "*" asks about this command or denies it. Such a rule
 * counts even where a later rule for every command overrides it, since the person did not add that
 * later rule to have this command run with no prompt.
 * @param {Rule[]} rules
 * @param {string} command
 */
export function singlesOut(rules, command) {
  return rules.some(
    ({ pattern, action }) => action !== "allow" && pattern !== "*" && matchesRule(pattern, command),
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

/** @typedef {{ get(key: string): any }} Settings */

/** Allowing one of these tools runs no command. */
const fileTools = ["read", "grep", "glob", "find", "edit", "write", "ask", "todo", "web_search"];

/**
 * @param {Settings} settings The live ones, with --approval-mode on top.
 * @param {boolean} hasShell
 * @returns {import("../poller.js").Report["rights"]}
 */
export function rightsInOhMyPi(settings, hasShell) {
  // These flags beat --approval-mode, and then leave no sign in the settings.
  const byFlag = process.argv.some((word) => word === "--yolo" || word === "--auto-approve");
  const mode = byFlag ? "yolo" : settings.get("tools.approvalMode");
  const asks = mode === "always-ask" || mode === "write";
  const policies = settings.get("tools.approval") ?? {};
  const forShell = policyOf(policies.bash) ?? (asks ? "prompt" : "allow");
  const byPattern = policyForAnyCommand(settings.get("bash.patterns"));
  // A pattern overrules the policy for the whole tool, unless that one denies.
  if (hasShell && forShell !== "deny" && (byPattern ?? forShell) === "allow") return "free";

  // Other tools run code too, and a subagent never asks.
  const allowsAnother = Object.entries(policies).some(
    ([tool, policy]) => policyOf(policy) === "allow" && !fileTools.includes(tool),
  );
  return asks && !allowsAnother ? "confined" : undefined;
}

/** @param {unknown} patterns Like oh-my-pi, this skips whatever is not a list of rules. */
function policyForAnyCommand(patterns) {
  if (!Array.isArray(patterns)) return undefined;
  const forAny = patterns.filter((rule) => /^[\s*]*\*[\s*]*$/.test(rule?.match ?? ""));
  return forAny.map((rule) => policyOf(rule.approval)).find(Boolean);
}

/** @param {unknown} value oh-my-pi ignores one that names no policy. */
function policyOf(value) {
  const name = String(value).trim().toLowerCase();
  return ["allow", "prompt", "deny"].includes(name) ? name : undefined;
}

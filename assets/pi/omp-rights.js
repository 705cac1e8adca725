/** @typedef {{ get(key: string): any }} Settings */

/** Allowing one of these tools runs no command. */
const fileTools = ["read", "grep", "glob", "find", "edit", "write", "ask", "todo", "web_search"];

/**
 * @param {Settings} settings The live ones, with --approval-mode on top.
 * @param {boolean} hasShell
 * @returns {import("../link.js").Report["rights"]}
 */
export function rightsInOhMyPi(settings, hasShell) {
  // These flags beat --approval-mode, and then leave no sign in the settings.
  const byFlag = process.argv.some((word) => word === "--yolo" || word === "--auto-approve");
  const mode = byFlag ? "yolo" : settings.get("tools.approvalMode");
  const asks = mode === "always-ask" || mode === "write";
  const policyOf = (/** @type {unknown} */ value) => String(value).trim().toLowerCase();
  const policies = settings.get("tools.approval") ?? {};
  /** @type {{ match?: string, approval?: string }[]} */
  const patterns = settings.get("bash.patterns") ?? [];
  const forAnyCommand = patterns.find((rule) => /^[\s*]*\*[\s*]*$/.test(rule?.match ?? ""));
  const shell = policyOf(forAnyCommand?.approval ?? policies.bash ?? (asks ? "prompt" : "allow"));
  if (hasShell && shell === "allow") return "free";

  // Other tools run code too, and a subagent never asks.
  const allowsAnother = Object.entries(policies).some(
    ([tool, policy]) => policyOf(policy) === "allow" && !fileTools.includes(tool),
  );
  return asks && !allowsAnother ? "confined" : undefined;
}

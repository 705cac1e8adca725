import { relay } from "../config.js";
import { judge } from "./judge.js";
import { actionFor, singlesOut } from "./rules.js";

// In OpenCode 1, a pattern's * also covers globs, variables and redirections, and a plugin cannot
// raise a permission prompt. So the guard puts this line before a command that needs a prompt. The
// line does nothing and matches none of our patterns, so OpenCode asks about the whole command.
const askingLine = "AGENT_RELAY_GUARD=ask true";

/**
 * Decides on a command, such that relay allows only a literal call that the person has no rule
 * against. Throws if it must not run at all.
 * @param {string} tool
 * @param {string} command
 * @param {import("./rules.js").Rule[] | undefined} rules Undefined if they could not be read.
 * @returns {Promise<{ command: string, granted?: boolean }>} What to run, and whether relay's grant covers it.
 */
export async function guard(tool, command, rules) {
  const { verdict, calls = [command] } = await judge(command);
  if (verdict === "unrelated") return { command };
  const asking = `${askingLine}\n${command}`;
  if (!rules) return { command: asking };
  const own = rules.filter(
    ({ pattern, action }) => action !== "allow" || !relay.allow.includes(pattern),
  );

  // Only bash takes a command apart. Kilo's background_process matches the whole against the same rules.
  const splits = tool === "bash";
  const actions = (splits ? calls : [command]).map((call) => actionFor(own, call));
  if (actions.every((action) => action === "allow")) return { command };
  const isDenied = actions.includes("deny");
  if (verdict === "literal" && !isDenied && !singlesOut(own, command)) {
    return { command, granted: true };
  }
  if (own.length === rules.length) return { command }; // none of our patterns is in force
  if (isDenied) throw new Error("Permission denied: a rule denies this command.");
  if (actionFor(own, splits ? askingLine : asking) === "allow") {
    throw new Error("Permission denied: this command needs approval, and no prompt can be raised.");
  }
  return { command: asking };
}

/**
 * What the window shows in place of pointers, which are mostly paths.
 * @param {string} pointers
 */
export function describePointers(pointers) {
  const senders = new Set(pointers.match(/(?<=^\[via Agent Relay — from )@\S+/gm));
  return `Agent Relay has a message from ${[...senders].join(", ")}`;
}

/**
 * Returns the ref of the message whose first page a command has just printed. The relay words what
 * the window then shows, so an output that only looks like a message can put nothing there.
 * @param {import("@github/copilot-sdk").SessionEvent} event
 */
export function refOfRead({ type, data }) {
  if (type !== "tool.execution_complete") return undefined;
  const [heading] = (data.result?.content ?? "").split("\n\n", 1);
  if (/^\[page (?!1 )/m.test(heading)) return undefined;
  return heading.match(/^\[via Agent Relay — .* · message \d+ · ref (\w+)\]$/m)?.[1];
}

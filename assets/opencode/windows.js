/**
 * @typedef {object} Screen What a window of OpenCode 2 says that it shows.
 * @property {number} pid
 * @property {string} [id] The conversation. There is none once the window has gone to another folder.
 * @property {string} [pane]
 * @property {boolean} [autoApproves] Whether it approves every permission prompt, if that is known.
 */

/** How a window and the plugin in OpenCode 2's server reach each other. */
export const windowCalls = /** @type {const} */ ({
  id: "agent-relay",
  methods: { show: { input: { type: "object" }, output: { type: "object" } } },
  events: { toast: { schema: { type: "object" } } },
});

/** The duration is in milliseconds. */
export const toastStyle = /** @type {const} */ ({
  title: "Agent Relay",
  variant: "info",
  duration: 10_000,
});

/** @param {number} pid */
export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

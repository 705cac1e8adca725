// Agent Relay for OpenCode 2's windows. Written by `relay init`; `relay disable opencode` removes it.
//
// It runs in each window, and tells the plugin beside it which conversation is on screen.
// It also shows the replies that the conversation sends.
import { windowAutoApproves } from "./opencode/autoaccept.js";
import { toastStyle, windowCalls } from "./opencode/windows.js";

/** @typedef {import("@opencode/plugin/tui").Plugin.Context} WindowContext */

const checkInterval = 200;
const resendInterval = 2000; // for a service that has restarted, or has unloaded the folder

/** @param {WindowContext} context */
function setup({ client, data, ui }) {
  /** @type {{ id: string, location: { directory: string } } | undefined} The last conversation shown. The home screen does not clear it. */
  let shown;
  let lastSentAt = 0;
  let autoApproves = windowAutoApproves();

  /** @param {{ id?: string, location: { directory: string } }} conversation */
  function send({ id, location }) {
    lastSentAt = Date.now();
    const screen = { pid: process.pid, id, pane: process.env.TMUX_PANE, autoApproves };
    client
      .rpc(windowCalls)
      .show(screen, { location })
      .catch(() => {});
  }

  function checkScreen() {
    const route = ui.router.current();
    const now = route.type === "session" && data.session.get(data.session.root(route.sessionID));
    if (now && (now.id !== shown?.id || now.location.directory !== shown.location.directory)) {
      const left = shown?.location;
      if (left && left.directory !== now.location.directory) send({ location: left });
      shown = { id: now.id, location: { ...now.location } };
      lastSentAt = 0;
    }
    const approvedBefore = autoApproves;
    autoApproves = windowAutoApproves();
    if (autoApproves !== approvedBefore) lastSentAt = 0;
    if (shown && Date.now() - lastSentAt > resendInterval) send(shown);
  }

  const watch = setInterval(checkScreen, checkInterval);
  const listeners = [
    client.rpc(windowCalls).events.on("toast", (/** @type {any} */ { data: { id, message } }) => {
      if (id === shown?.id) ui.toast.show({ ...toastStyle, message });
    }),
    data.on("session.deleted", ({ data: { sessionID } }) => {
      if (sessionID === shown?.id) shown = undefined;
    }),
    // After /new there is no conversation until the first prompt, so a message brings the last one back.
    data.on("session.inbox.enqueued", ({ data: { sessionID, item } }) => {
      const isPointer = item.type === "user" && item.payload.text.startsWith("[via Agent Relay");
      if (!isPointer || sessionID !== shown?.id || ui.router.current().type === "session") return;
      ui.router.navigate({ type: "session", sessionID });
    }),
  ];
  return () => {
    clearInterval(watch);
    for (const stop of listeners) stop();
  };
}

export default { id: "agent-relay-window", setup };

// Agent Relay for Kilo. Written by `relay init`; `relay disable kilo` removes it.
//
// It tells the relay on this machine which sessions are open, and hands each one a pointer to
// its messages. With the relay down or uninstalled it does nothing.
import { serveAs } from "./opencode/v1.js";

/** @type {import("./opencode/v1.js").HostV1} */
const kilo = {
  tool: "kilo",
  asksByDefault: true,
  // A prompt during a turn dismisses any question of that turn, as though the person had.
  onlyWhenIdle: true,
  isSandboxed: ({ metadata }, config) =>
    Boolean(metadata?.["kilocode.sandbox"]?.enabled ?? config?.sandbox?.enabled),
};

/** @type {import("@opencode-ai/plugin").PluginModule} */
export default {
  id: "agent-relay",
  server: (input) => serveAs(kilo, input),
};

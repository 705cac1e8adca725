// Agent Relay for OpenCode. Written by `relay init`; `relay disable opencode` removes it.
//
// It tells the relay on this machine which sessions are open, and hands each one a pointer to
// its messages. With the relay down or uninstalled it does nothing.
import { server } from "./opencode/v1.js";
import { setup } from "./opencode/v2.js";

// OpenCode 1 calls server, and OpenCode 2 calls setup.
export default { id: "agent-relay", server, setup };

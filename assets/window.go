package assets

// WindowHeader is the first line of the plugin that runs in each window of OpenCode 2.
const WindowHeader = "// Agent Relay for OpenCode 2's windows. Written by `relay init`; `relay disable opencode` removes it."

// WindowPlugin returns the text of that plugin, which is the same on every machine.
func WindowPlugin() []byte { return []byte(bundle("opencode-window.js")) }

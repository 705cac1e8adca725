// Package assets holds the JavaScript that setup installs as a plugin or an extension of OpenCode, Kilo,
// Pi, oh-my-pi and Copilot CLI. Each installed file is one entry module, bundled with the modules that it
// imports. All but OpenCode's window plugin hold config.js, with the paths of the probe and the socket,
// and poller.js, which reports sessions to the relay and collects their pointers.
package assets

import (
	"embed"
	"encoding/json"
	"strings"
)

// The first line of each installed file, by which setup recognizes a copy from any release.
const (
	OpenCodeHeader       = "// Agent Relay for OpenCode. Written by `relay init`; `relay disable opencode` removes it."
	PiHeader             = "// Agent Relay for Pi. Written by `relay init`; `relay disable pi` removes it."
	KiloHeader           = "// Agent Relay for Kilo. Written by `relay init`; `relay disable kilo` removes it."
	OmpHeader            = "// Agent Relay for oh-my-pi. Written by `relay init`; `relay disable omp` removes it."
	CopilotHeader        = "// Agent Relay for Copilot CLI. Written by `relay init`; `relay disable copilot` removes it."
	OpenCodeWindowHeader = "// Agent Relay for OpenCode 2's windows. Written by `relay init`; `relay disable opencode` removes it."
)

// placeholder stands in the source where the configuration goes, so that the source can be
// linted and type-checked as it is.
const placeholder = `{ probe: "", socket: "", allow: [""] }`

//go:embed *.js */*.js
var sources embed.FS

// PluginConfig is what an installed file needs to know about this machine.
type PluginConfig struct {
	Probe         string   `json:"probe"`
	Socket        string   `json:"socket"`
	AllowPatterns []string `json:"allow"` // the commands to allow where bash is set to ask
}

// OpenCodePlugin returns the text of OpenCode's plugins/agent-relay.js.
func OpenCodePlugin(p PluginConfig) []byte { return configure(bundle("opencode-plugin.js"), p) }

// OpenCodeWindowPlugin returns the text of the plugin that runs in each window of OpenCode 2. It is the same on
// every machine.
func OpenCodeWindowPlugin() []byte { return []byte(bundle("opencode-window.js")) }

// PiExtension returns the text of Pi's extensions/agent-relay.js.
func PiExtension(p PluginConfig) []byte { return configure(bundle("pi-extension.js"), p) }

// KiloPlugin returns the text of Kilo's plugins/agent-relay.js.
func KiloPlugin(p PluginConfig) []byte { return configure(bundle("kilo-plugin.js"), p) }

// OmpExtension returns the text of oh-my-pi's extensions/agent-relay-omp.js.
func OmpExtension(p PluginConfig) []byte { return configure(bundle("omp-extension.js"), p) }

// CopilotExtension returns the text of Copilot CLI's extensions/agent-relay/extension.mjs.
func CopilotExtension(p PluginConfig) []byte { return configure(bundle("copilot-extension.js"), p) }

func configure(text string, p PluginConfig) []byte {
	p.AllowPatterns = append([]string{}, p.AllowPatterns...) // [] rather than null
	config, _ := json.MarshalIndent(p, "", "  ")             // strings always encode
	return []byte(strings.Replace(text, placeholder, string(config), 1))
}

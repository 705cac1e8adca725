// Package assets holds the files that setup installs.
package assets

import (
	"embed"
	"encoding/json"
	"strings"
)

// PluginHeader is the plugin's first line, by which setup recognises a copy.
const PluginHeader = "// Agent Relay for OpenCode. Written by `relay init`; `relay disable opencode` removes it."

// ExtensionHeader is the extension's first line, by which setup recognises a copy.
const ExtensionHeader = "// Agent Relay for Pi. Written by `relay init`; `relay disable pi` removes it."

// KiloHeader is the first line of the plugin for Kilo.
const KiloHeader = "// Agent Relay for Kilo. Written by `relay init`; `relay disable kilo` removes it."

// OmpHeader is the first line of the extension for oh-my-pi.
const OmpHeader = "// Agent Relay for oh-my-pi. Written by `relay init`; `relay disable omp` removes it."

// CopilotHeader is the first line of the extension for Copilot CLI.
const CopilotHeader = "// Agent Relay for Copilot CLI. Written by `relay init`; `relay disable copilot` removes it."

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

// Plugin returns the text of plugins/agent-relay.js.
func Plugin(p PluginConfig) []byte { return configure(bundle("agent-relay.js"), p) }

// Extension returns the text of extensions/agent-relay.js.
func Extension(p PluginConfig) []byte { return configure(bundle("pi-extension.js"), p) }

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

// Package assets holds the files that setup installs.
package assets

import (
	"embed"
	"encoding/json"
	"strings"
)

// Script is a file that setup installs, named by the module that it starts from.
type Script string

// The scripts. OpenCodeWindow takes no configuration.
const (
	OpenCodePlugin   Script = "agent-relay.js"
	OpenCodeWindow   Script = "opencode-window.js"
	KiloPlugin       Script = "kilo-plugin.js"
	PiExtension      Script = "pi-extension.js"
	OmpExtension     Script = "omp-extension.js"
	CopilotExtension Script = "copilot-extension.js"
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

// Header returns the first line, by which setup recognises a copy. No release may change it.
func (s Script) Header() string {
	header, _, _ := strings.Cut(source(string(s)), "\n")
	return header
}

// Text returns the script as it is installed.
func (s Script) Text(p PluginConfig) []byte {
	p.AllowPatterns = append([]string{}, p.AllowPatterns...) // [] rather than null
	config, _ := json.MarshalIndent(p, "", "  ")             // strings always encode
	return []byte(strings.Replace(bundle(string(s)), placeholder, string(config), 1))
}

func source(name string) string {
	text, err := sources.ReadFile(name)
	if err != nil {
		panic(err) // the sources are embedded, so any test finds this
	}
	return string(text)
}

// Earlier releases exported these names, so they stay.
const (
	// PluginHeader is OpenCodePlugin's Header.
	PluginHeader = "// Agent Relay for OpenCode. Written by `relay init`; `relay disable opencode` removes it."
	// ExtensionHeader is PiExtension's Header.
	ExtensionHeader = "// Agent Relay for Pi. Written by `relay init`; `relay disable pi` removes it."
)

// Plugin returns OpenCodePlugin's Text.
func Plugin(p PluginConfig) []byte { return OpenCodePlugin.Text(p) }

// Extension returns PiExtension's Text.
func Extension(p PluginConfig) []byte { return PiExtension.Text(p) }

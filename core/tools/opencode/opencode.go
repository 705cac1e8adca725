// Package opencode connects OpenCode 1 and 2, through a plugin. Its opencode.json is never edited.
//
// Start with [New], which describes the plugin to package kit. plan.go adds the two things that
// Agent Relay's own setup may have in the same folder: the marker that turns the plugin off, and
// its own plugin. Kilo is built on OpenCode, and shares the checks and the verification here.
package opencode

import (
	"cmp"
	"path/filepath"

	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// ID is OpenCode's name in flags and records.
const ID = "opencode"

const (
	title         = "OpenCode"
	pluginsFolder = "plugins"
	pluginName    = pluginsFolder + "/agent-relay.js"
	windowName    = pluginsFolder + "/agent-relay-window/tui.js"
)

var names = Names{Name: ID, Agent: "build"}

// Tool is OpenCode.
type Tool struct{ kit.Tool }

// New returns OpenCode.
func New() Tool {
	about := About()
	about.NewState = func() tool.State { return new(state) }

	plugin := Plugin(title, assets.OpenCodeHeader, assets.OpenCodePlugin)
	plugin.AsideSuffix, plugin.OtherProductSign = ".relay-desktop-backup", "AGENT_RELAY_OPENCODE_PLUGIN="
	return Tool{kit.Tool{
		About: about, Folder: func(h host.Host) string { return ConfigFolder(h, ID) }, OneFolder: true,
		Files: []ownfile.File{plugin, windowPlugin}, Grant: describeGrant,
	}}
}

// About describes OpenCode. A tool that is built on OpenCode starts from it.
func About() tool.Info {
	return tool.Info{
		ID: ID, Title: title, Program: "opencode",
		Joins:           "An OpenCode window joins once you type a prompt there.",
		Output:          tool.Output{Bytes: 50 << 10, Lines: 2000},
		NeedsBuiltIn:    "an external probe connects OpenCode by itself",
		CollectsQuietly: true,
		Polls:           true,
		SessionVariable: api.SessionVariable,
	}
}

// ConfigFolder returns the folder of OpenCode, or of a tool that is built on it, given its name.
func ConfigFolder(h host.Host, name string) string {
	return filepath.Join(cmp.Or(h.PathFrom("XDG_CONFIG_HOME"), filepath.Join(h.Home(), ".config")), name)
}

func describeGrant(_ tool.Env, choices record.Choices) tool.Grant {
	rules, _ := choices.Speller().Rules() // the plan as a whole says why there are none
	return tool.Grant{
		Runs:  "Read and send messages, fetch attachments, list agents",
		Asks:  "Only what your settings ask for: by default, no command",
		Rules: rules,
		Terms: []tool.Term{{
			Summary: "A plugin hands over messages, and allows these commands",
			Detail:  "OpenCode runs any command unasked unless you set its shell to ask. Then these five still run. Your opencode.json is not edited.",
		}},
		Next: []string{"Restart OpenCode to load the plugin, then type a prompt there."},
	}
}

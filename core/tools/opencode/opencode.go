// Package opencode connects OpenCode 1 and 2, through a plugin. Its opencode.json is never edited.
package opencode

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/tools/tool"
)

// ID is OpenCode's name in flags and records.
const ID = "opencode"

const title = "OpenCode"

var names = Names{Name: ID, Agent: "build"}

// Tool is OpenCode.
type Tool struct{}

// New returns OpenCode.
func New() Tool { return Tool{} }

// Info implements tool.Tool.
func (Tool) Info() tool.Info {
	return tool.Info{
		ID: ID, Title: title, Program: "opencode",
		Joins:           "An OpenCode window joins once you type a prompt there.",
		Output:          tool.Output{Bytes: 50 << 10, Lines: 2000},
		NewState:        func() tool.State { return new(state) },
		NeedsBuiltIn:    "an external probe connects OpenCode by itself",
		Polls:           true,
		SessionVariable: api.SessionVariable,
	}
}

func describeGrant(choices record.Choices) tool.Grant {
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

// state is OpenCode's part of the record.
type state struct {
	Plugin *pluginState `json:"openCode,omitempty"`
}

// Folders implements tool.State.
func (s *state) Folders() []string {
	if s.Plugin == nil {
		return nil
	}
	return []string{filepath.Dir(s.Plugin.Folder)}
}

// MovePaths implements tool.State.
func (s *state) MovePaths(move func(string) string) {
	if s.Plugin == nil {
		return
	}
	s.Plugin.Folder = move(s.Plugin.Folder)
	if s.Plugin.Folder == "" {
		s.Plugin = nil
	}
}

// pluginState is what setup found in OpenCode's plugins folder, and what it put there.
type pluginState struct {
	Folder               string `json:"folder"` // plugins/
	PluginExisted        bool   `json:"pluginExisted"`
	MarkerExisted        bool   `json:"markerExisted"`
	PluginsFolderExisted bool   `json:"pluginsFolderExisted"`
	Marker               string `json:"marker,omitempty"` // SHA-256 of the marker first found
	MarkerMode           uint32 `json:"markerMode,omitempty"`

	Plugins  []string `json:"plugins,omitempty"`  // SHA-256 of each plugin text that setup wrote
	Windows  []string `json:"windows,omitempty"`  // the same for the window plugin
	SetAside bool     `json:"setAside,omitempty"` // a stranger's file waits under the backup name
}

// Package pi connects Pi, through one extension file. Its settings are never edited.
package pi

import (
	"cmp"
	"path/filepath"

	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/ownfile"
)

// ID is Pi's name in flags and records.
const ID = "pi"

var extension = ownfile.File{
	Tool: tool.Info{
		ID: ID, Title: "Pi", Program: "pi",
		Joins:        "A Pi session joins when it starts, or at /reload.",
		NewState:     ownfile.NewState,
		NeedsBuiltIn: "its extension talks only to the built-in relay",
		Polls:        true,
	},
	Name:   "extensions/agent-relay.js",
	Noun:   "extension",
	Code:   "extension",
	Note:   "the extension that hands messages to Pi sessions",
	Header: assets.ExtensionHeader,
}

// Tool is Pi.
type Tool struct{}

// Info implements tool.Tool.
func (Tool) Info() tool.Info { return extension.Tool }

// Detect implements tool.Tool.
func (Tool) Detect(env tool.Env, request tool.Request) tool.Found {
	folder := cmp.Or(env.Host.PathFrom("PI_CODING_AGENT_DIR"), filepath.Join(env.Host.Home(), ".pi", "agent"))
	return extension.Detect(env, request, folder)
}

// Plan implements tool.Tool.
func (Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	text := assets.Extension(assets.PluginConfig{Probe: want.Choices.Probe, Socket: want.Choices.Socket})
	return extension.Plan(env, want, text, tool.Grant{
		Runs:  "Any command: Pi never asks, with or without relay",
		Asks:  "Nothing, unless an extension of yours asks",
		Rules: []spell.Rule{},
		Terms: []tool.Term{{
			Summary: "An extension hands each message to the session",
			Detail:  "It adds no permission and removes none. Pi's settings are not edited.",
		}},
		Next: []string{"In a Pi that is already open, type /reload."},
	})
}

// Lookalikes implements tool.Tool.
func (Tool) Lookalikes(env tool.Env, found tool.Found) []tool.Lookalike {
	return extension.Lookalikes(env, found)
}

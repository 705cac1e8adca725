// Package pi connects Pi, through one extension file. Its settings are never edited.
package pi

import (
	"cmp"
	"path/filepath"

	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// ID is Pi's name in flags and records.
const ID = "pi"

// FolderVariable is the environment variable that chooses another folder for Pi.
const FolderVariable = "PI_CODING_AGENT_DIR"

const extensionName = "extensions/agent-relay.js"

// New returns Pi.
func New() kit.Tool {
	return kit.Tool{
		About: tool.Info{
			ID: ID, Title: "Pi", Program: "pi",
			Joins:           "A Pi session joins when it starts, or at /reload.",
			Output:          tool.Output{Bytes: 50 << 10, Lines: 2000},
			NeedsBuiltIn:    "its extension talks only to the built-in relay",
			CollectsQuietly: true,
			Polls:           true,
		},
		Folder: folderOf,
		Files:  []ownfile.File{ownfile.Extension(extensionName, "Pi", assets.PiHeader, assets.PiExtension)},
		Grant:  describeGrant,
		Check:  check,
	}
}

// folderOf returns the folder that a Pi started in this environment would use.
func folderOf(h host.Host) string {
	return cmp.Or(h.PathFrom(FolderVariable), filepath.Join(h.Home(), ".pi", "agent"))
}

func describeGrant(tool.Env, record.Choices) tool.Grant {
	return tool.Grant{
		Runs: "Any command: Pi never asks, with or without relay",
		Asks: "Nothing, unless an extension of yours asks",
		Terms: []tool.Term{{
			Summary: "An extension hands each message to the session",
			Detail:  "It adds no permission and removes none. Pi's settings are not edited.",
		}},
		Next: []string{"In a Pi that is already open, type /reload."},
	}
}

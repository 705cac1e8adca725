// Package omp connects oh-my-pi, which is built on Pi, through one extension file. Its settings are never edited.
package omp

import (
	"cmp"
	"path/filepath"

	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/pi"
	"agentrelay.invalid/relay/core/tools/tool"
)

// ID is oh-my-pi's name in flags and records, and its command.
const ID = "omp"

// New returns oh-my-pi.
func New() kit.Tool {
	about := pi.New().About
	about.ID, about.Title, about.Program = ID, "oh-my-pi", ID
	about.Joins = "An oh-my-pi session joins when it starts."
	about.OwnMessaging = "The hub tool"

	// It has a name of its own, since Pi's may be in the same folder.
	extension := ownfile.Extension("extensions/agent-relay-omp.js", about.Title, assets.OmpHeader, assets.OmpExtension)
	return kit.Tool{About: about, Folder: folderOf, Files: []ownfile.File{extension}, Grant: describeGrant, Check: check}
}

// folderOf returns the folder that an oh-my-pi started in this environment would use. It obeys Pi's
// variable too, which we follow only if oh-my-pi is installed: otherwise Pi's folder would be taken for oh-my-pi's.
func folderOf(h host.Host) string {
	root := filepath.Join(h.Home(), cmp.Or(h.Getenv("PI_CONFIG_DIR"), ".omp"))
	if profile := cmp.Or(h.Getenv("OMP_PROFILE"), h.Getenv("PI_PROFILE"), "default"); profile != "default" {
		return filepath.Join(root, "profiles", filepath.Base(profile), "agent")
	}
	if shared := h.PathFrom(pi.FolderVariable); shared != "" && (disk.IsFolder(root) || h.LookPath(ID) != "") {
		return shared
	}
	return filepath.Join(root, "agent")
}

func describeGrant(tool.Env, record.Choices) tool.Grant {
	return tool.Grant{
		Runs: "Any command: by default oh-my-pi never asks",
		Asks: "What you set it to ask for, relay's commands too",
		Terms: []tool.Term{{
			Summary: "An extension hands each message to the session",
			Detail:  "It adds no permission and removes none, so your deny rules and approval mode still hold. Its settings are not edited.",
		}},
		Next: []string{"Restart oh-my-pi to load the extension."},
	}
}

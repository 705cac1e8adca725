// Package kilo connects Kilo, which is built on OpenCode 1, through OpenCode's plugin under its own
// name. Its kilo.json is never edited.
package kilo

import (
	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/opencode"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// ID is Kilo's name in flags and records.
const ID = "kilo"

const sandboxSetting = "sandbox.enabled"

// Tool is Kilo.
type Tool struct{ kit.Tool }

var _ verify.Tool = Tool{}

// New returns Kilo.
func New() Tool {
	about := opencode.About()
	about.ID, about.Title, about.Program = ID, "Kilo", "kilo"
	about.Joins = "A Kilo window joins once you type a prompt there."
	about.NeedsBuiltIn = "its plugin talks only to the built-in relay"

	plugin := opencode.Plugin(about.Title, assets.KiloHeader, assets.KiloPlugin)
	return Tool{kit.Tool{About: about, Folder: folderOf, Files: []ownfile.File{plugin}, Grant: describeGrant, Check: check}}
}

// folderOf leaves out KILO_CONFIG_DIR, which adds a folder: Kilo loads this one's plugins either way.
func folderOf(h host.Host) string { return opencode.ConfigFolder(h, ID) }

func describeGrant(_ tool.Env, choices record.Choices) tool.Grant {
	rules, _ := choices.Speller().Rules() // check says why there are none
	return tool.Grant{
		Runs:  "Read and send messages, fetch attachments, list agents",
		Asks:  "Whatever asks today: by default, most commands",
		Rules: rules,
		Terms: []tool.Term{{
			Summary: "A plugin hands over messages, and allows these commands",
			Detail:  "Your deny rules, and your ask rules for particular commands, still win. Your kilo.json is not edited.",
		}},
		Next: []string{"Restart Kilo to load the plugin, then type a prompt there."},
	}
}

var names = opencode.Names{
	Name: ID, Agent: "code",
	FormerFiles: []string{"opencode.json", "opencode.jsonc"}, FormerFolders: []string{".kilocode"},
}

var family = opencode.Family{
	Names: names, Version: "7.7.9",
	// Without this file, Kilo takes settings to be from before it asked, and allows every command in them.
	Markers:  []string{".bash-permission-migrated"},
	Switches: []string{sandboxSetting},
}

// Verifier implements verify.Tool.
func (t Tool) Verifier(env tool.Env) verify.Verifier {
	return family.Verifier(env, t.FoldersToVerify(env))
}

// Package copilot connects GitHub Copilot CLI: an extension hands over messages, a hook allows our
// commands, and one setting makes it load extensions.
package copilot

import (
	"cmp"
	"path/filepath"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// ID is Copilot CLI's name in flags and records.
const ID = "copilot"

const extensionsFlag = "enabledFeatureFlags.EXTENSIONS"

// Tool is Copilot CLI.
type Tool struct{ kit.Tool }

// New returns Copilot CLI.
func New() Tool {
	return Tool{kit.Tool{
		About: tool.Info{
			ID: ID, Title: "Copilot CLI", Program: "copilot",
			Joins:           "A Copilot CLI session joins a few seconds after it starts.",
			Output:          tool.Output{Bytes: 20_000},
			NeedsBuiltIn:    "its extension talks only to the built-in relay",
			Polls:           true,
			PollsFromChild:  true,
			SessionVariable: "COPILOT_AGENT_SESSION_ID",
			OwnMessaging:    "write_agent",
		},
		Folder: folderOf,
		Files:  []ownfile.File{extension, hooksFile},
		Settings: func(grant.Speller) []jsonfile.Slot {
			return []jsonfile.Slot{{
				Kind: jsonfile.Setting, Path: extensionsFlag, Value: "true", Want: []string{"true"},
				Noun: "extensions flag", Code: "extensions-flag", Meaning: "Setting: load extensions (undocumented)",
			}}
		},
		Dialect: settingsFormat.Dialect,
		Grant:   describeGrant,
		Check:   check,
	}}
}

func describeGrant(env tool.Env, choices record.Choices) tool.Grant {
	rules, _ := choices.Speller().Rules() // the hook allows only full paths; check says why there are none
	return tool.Grant{
		Runs:  "Read and send messages, fetch attachments, list agents",
		Asks:  "Whatever asks today: by default, most commands",
		Rules: rules,
		Terms: []tool.Term{{
			Summary: "A hook allows these commands, also in plan mode",
			Exact:   env.Speller(choices).PermissionHook(verbReplyHook),
			Detail:  "--deny-tool, your organization's rules and your own hooks still win. It never lets a command leave Copilot's sandbox.",
		}, {
			Summary: "An undocumented setting makes it load extensions",
			Exact:   extensionsFlag + ": true",
			Detail:  "Ours hands over messages. Any others of yours, or of a project that you trust, load too.",
		}},
		Next: []string{"Restart Copilot CLI to load the extension."},
	}
}

// folderOf returns the folder that a Copilot started in this environment would use.
func folderOf(h host.Host) string {
	return cmp.Or(h.PathFrom("COPILOT_HOME"), filepath.Join(h.Home(), ".copilot"))
}

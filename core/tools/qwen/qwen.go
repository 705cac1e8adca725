// Package qwen connects Qwen Code, through an extension and ask rules.
//
// Its default mode lets a model judge any command that no rule covers, and its allow rules also
// cover substitutions and redirections. So our rules only send relay's commands to a prompt, and
// the manifest's hook answers that prompt for a literal call. Without the hook, everything asks.
package qwen

import (
	"cmp"
	"path/filepath"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// ID is Qwen Code's name in flags and records.
const ID = "qwen"

const title = "Qwen Code"

// Tool is Qwen Code.
type Tool struct{ kit.Tool }

var (
	_ tool.Finder            = Tool{}
	_ tool.SessionFileKeeper = Tool{}
	_ tool.Respeller         = Tool{}
	_ tool.HookRunner        = Tool{}
	_ verify.Tool            = Tool{}
)

// New returns Qwen Code.
func New() Tool {
	t := kit.Tool{
		About: tool.Info{
			ID: ID, Title: title, Program: "qwen",
			Joins:           "A Qwen Code session joins when it starts.",
			Output:          tool.Output{Bytes: 24_000, Lines: 950}, // leaves room for its own lines, under 25,000 and 1,000
			AwaitRead:       awaitRead,
			CollectsQuietly: true,
			OwnMessaging:    "send_message",
			NeedsBuiltIn:    "its hooks run only the built-in probe",
		},
		Folder: folderOf,
		Files: []ownfile.File{{
			Name: manifestName, Noun: "extension", Code: "extension", Header: manifestHeader, Text: manifest,
			Note: "hooks that report each session, and allow relay's commands",
		}, instructions},
		Settings: func(s grant.Speller) []jsonfile.Slot {
			return []jsonfile.Slot{
				{Kind: jsonfile.Rule, Path: askRules, Want: ruleTexts(s), Noun: "rules", Code: "rules"},
				{Kind: jsonfile.Rule, Path: allowRules, Noun: "allow rules", Code: "allow-rules"}, // so that any of ours are found and removed
			}
		},
		Dialect: settingsFormat.Dialect,
		Grant:   describeGrant,
	}
	t.Check = func(env tool.Env, want tool.Want, folder string, _ tool.Report) []problem.Finding {
		return checkFolder(env.Host, env.Speller(want.Choices), folder, t.FilesIn(env, want.Choices, folder)[0])
	}
	return Tool{t}
}

// folderOf returns the folder that a Qwen Code started in this environment would use.
func folderOf(h host.Host) string {
	return cmp.Or(h.PathFrom("QWEN_HOME"), filepath.Join(h.Home(), ".qwen"))
}

// respell returns the speller of the commands that sessions are handed. Their rules hold no quote
// but for those of a path.
func respell(s grant.Speller) grant.Speller {
	s.Plain = true
	return s
}

// Respell implements tool.Respeller.
func (Tool) Respell(env tool.Env, s grant.Speller) grant.Speller {
	s.Home = env.Speller(env.Recorded).Home
	return respell(s)
}

func describeGrant(env tool.Env, choices record.Choices) tool.Grant {
	return tool.Grant{
		Runs:  "Read, send, fetch and list agents",
		Asks:  "Anything else, and these with a variable or redirection",
		Rules: ourRules(env.Speller(choices)),
		Terms: []tool.Term{{
			Summary: "These are ask rules, and a hook answers the prompt",
			Exact:   env.Speller(choices).PermissionHook(verbReplyHook),
			Detail: "It allows one such command in literal words. With the hook off, they all ask. " +
				"Your own deny and ask rules and plan mode win.",
		}, {
			Summary: "A hook reports each session",
			Detail:  "It gives the relay the session's status, mode and closing text, and the key to its inbox that Qwen Code gives every hook.",
		}},
		Next: []string{"Restart any Qwen Code that is open now."},
	}
}

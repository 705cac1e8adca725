// Package qwen connects Qwen Code, through one extension manifest and allow rules.
//
// The rules are needed because its default mode lets a model judge any other command. They also
// cover substitutions and redirections, so they are written only where the manifest's guard runs.
package qwen

import (
	"cmp"
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/jsonfile"
	"agentrelay.invalid/relay/core/internal/tool/kit"
	"agentrelay.invalid/relay/core/internal/tool/ownfile"
)

// ID is Qwen Code's name in flags and records.
const ID = "qwen"

const title = "Qwen Code"

// Tool is Qwen Code.
type Tool struct{ kit.Tool }

var (
	_ tool.Finder       = Tool{}
	_ tool.RecordKeeper = Tool{}
	_ tool.Hinter       = Tool{}
	_ tool.HookRunner   = Tool{}
	_ proof.Tool        = Tool{}
)

// New returns Qwen Code.
func New() Tool {
	t := kit.Tool{
		About: tool.Info{
			ID: ID, Title: title, Program: "qwen",
			Joins:        "A Qwen Code session joins when it starts.",
			Output:       tool.Output{Bytes: 24_000, Lines: 950}, // leaves room for its own lines, under 25,000 and 1,000
			AwaitRead:    awaitRead,
			NeedsBuiltIn: "its hooks run only the built-in probe",
		},
		Folder: folderOf,
		Files: []ownfile.File{{
			Name: manifestName, Noun: "extension", Code: "extension", Header: manifestHeader, Text: manifest,
			Note: "hooks that report each session, and guard the rules",
		}},
		Settings: func(s spell.Speller) []jsonfile.Slot {
			var texts []string
			for _, rule := range rules(s) {
				texts = append(texts, rule.Text)
			}
			return []jsonfile.Slot{{Kind: jsonfile.Rule, Path: "permissions.allow", Want: texts, Noun: "rules", Code: "rules"}}
		},
		Grant: grant,
	}
	t.Withhold = func(env tool.Env, want tool.Want, folder string) bool {
		return len(guardFaults(env.Host, want.Choices.Speller(), folder, t.Copies(env, want.Choices, folder)[0])) > 0
	}
	t.Check = func(env tool.Env, want tool.Want, folder string, _ tool.Report) []finding.Finding {
		return diagnose(env.Host, want.Choices.Speller(), folder, t.Copies(env, want.Choices, folder)[0])
	}
	return Tool{t}
}

// folderOf returns the folder that a Qwen Code started in this environment would use.
func folderOf(h host.Host) string {
	return cmp.Or(h.PathFrom("QWEN_HOME"), filepath.Join(h.Home(), ".qwen"))
}

// plain returns the speller of the commands that sessions are handed. Their rules hold no quote
// but for those of a path.
func plain(s spell.Speller) spell.Speller {
	s.Plain = true
	return s
}

func rules(s spell.Speller) []spell.Rule {
	s.Unquoted = true
	all, _ := plain(s).Rules() // diagnose says why there are none
	return all
}

// Hints implements tool.Hinter.
func (Tool) Hints(env tool.Env, s spell.Speller) spell.Speller {
	s.Home = env.Speller(env.Recorded).Home
	return plain(s)
}

// Hooks implements tool.HookRunner.
func (Tool) Hooks() map[string]func(tool.HookRun) {
	return map[string]func(tool.HookRun){verbSessionHook: followSession, verbReplyHook: guardCommand}
}

func grant(env tool.Env, choices record.Choices) tool.Grant {
	return tool.Grant{
		Runs:  "Read, send, fetch and list agents",
		Asks:  "Anything else, and these with a variable or redirection",
		Rules: rules(env.Speller(choices)),
		Terms: []tool.Term{{
			Summary: "A hook guards these rules",
			Detail: "Alone they would also run a $(…) or a redirection, so do not turn the extension or hooks off while they stand. " +
				"The hook also allows the same commands where Qwen Code misreads their quotes. Your deny and ask rules and plan mode win.",
		}, {
			Summary: "A hook reports each session",
			Detail:  "It gives the relay the session's status, and the key to its inbox that Qwen Code gives every hook.",
		}},
		Next: []string{"Restart any Qwen Code that is open now."},
	}
}

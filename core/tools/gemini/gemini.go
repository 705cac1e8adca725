// Package gemini connects Gemini CLI, through an extension that holds hooks, and a policy file.
// Nothing can wake its sessions, so the hooks collect their messages.
package gemini

import (
	"cmp"
	"path/filepath"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// ID is Gemini CLI's name in flags and records.
const ID = "gemini"

// Tool is Gemini CLI.
type Tool struct{ kit.Tool }

var (
	_ tool.Respeller  = Tool{}
	_ tool.HookRunner = Tool{}
	_ tool.Vetoer     = Tool{}
	_ verify.Tool     = Tool{}
)

// New returns Gemini CLI.
func New() Tool {
	return Tool{kit.Tool{
		About: tool.Info{
			ID: ID, Title: "Gemini CLI", Program: "gemini",
			Joins:         "A Gemini CLI session joins when it starts.",
			Output:        tool.Output{Bytes: 30_000, MayBeDamaged: true},
			NeedsBuiltIn:  "only the built-in relay answers its hooks",
			CannotBeWoken: true,
		},
		Folder: folderOf, Files: files, Grant: describeGrant, Check: check,
	}}
}

// folderOf returns the folder that a Gemini CLI started in this environment would use.
func folderOf(h host.Host) string {
	return filepath.Join(cmp.Or(h.PathFrom("GEMINI_CLI_HOME"), h.Home()), ".gemini")
}

// respell returns the speller of the plain commands, with ~/ for the home folder. Full paths would not
// do: whatever its rules allow, Gemini CLI asks before a command with a word that starts with / and has
// appeared in a command's output. The words of the reply command have, once a message is read.
func respell(h host.Host, s grant.Speller) grant.Speller {
	s.Home = h.Home()
	s.Plain = true
	return s
}

// Respell implements tool.Respeller.
func (Tool) Respell(env tool.Env, s grant.Speller) grant.Speller { return respell(env.Host, s) }

func describeGrant(env tool.Env, choices record.Choices) tool.Grant {
	s := respell(env.Host, choices.Speller())
	return tool.Grant{
		Runs:  "Read, send, fetch and list agents",
		Asks:  "Any other command, as before",
		Rules: []grant.Rule{{Text: pattern(s), Purpose: "Run one of relay's commands, in literal words, once the guard hook has marked it."}},
		Hook:  s.QuietHook(verbSessionHook),
		Terms: []tool.Term{{
			Summary: "It cannot be woken",
			Detail:  "A session can send at any time. Hooks hand it messages with its next prompt or tool result.",
		}, {
			Summary: "A hook marks the commands that the rule allows",
			Exact:   s.PermissionHook(verbReplyHook),
			Detail:  "It marks one command of relay's, made of literal words, unless a deny or ask rule of yours may match it.",
		}},
		Next: []string{"Restart any Gemini CLI that is open. It cannot be woken: messages reach it with your next prompt."},
	}
}

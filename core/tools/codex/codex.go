// Package codex connects Codex, through a rules file that lets the probe's commands run outside
// Codex's sandbox, and a skill that tells of them. Its config.toml is never edited.
//
// Messages reach a session through Codex's own daemon. Start at findSessions for how that works.
package codex

import (
	"cmp"
	"path/filepath"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// ID is Codex's name in flags and records.
const ID = "codex"

const title = "Codex"

// threadVariable is not CODEX_SESSION_ID, with which a subagent would speak as its parent.
const threadVariable = "CODEX_THREAD_ID"

var about = tool.Info{
	ID: ID, Title: title, Program: "codex",
	Joins: "A Codex session joins when it starts, if it runs in Codex's daemon.",
	// It shows 10,000 bytes to a model that it does not know, and 40,000 to the others.
	Output:          tool.Output{Bytes: 9_900},
	NeedsBuiltIn:    "only the built-in relay finds and wakes Codex sessions for these rules",
	SessionVariable: threadVariable,
	OwnMessaging:    "send_message",
	SandboxHint:     sandboxHint,
}

// Tool is Codex.
type Tool struct{ kit.Tool }

// New returns Codex. It is found by its folder, since a login may be kept in a keyring.
func New() Tool {
	return Tool{kit.Tool{
		About:  about,
		Folder: folderOf,
		Files: []ownfile.File{{
			Name: RulesFileName, Noun: "rules file", Code: "rules", Header: rulesHeader,
			Note: "lets the probe's commands run outside Codex's sandbox",
			Text: RulesText, OnePerMachine: true, Diagnosed: true,
		}, skillFile},
		Grant: describeGrant,
		Check: check,
	}}
}

// Respell implements tool.Respeller.
func (Tool) Respell(_ tool.Env, speller grant.Speller) grant.Speller { return Respell(speller) }

// Verifier implements verify.Tool.
func (t Tool) Verifier(env tool.Env) verify.Verifier { return newVerifier(env, t.FoldersToVerify(env)) }

// folderOf returns the folder that a Codex started in this environment would use.
func folderOf(h host.Host) string {
	return cmp.Or(h.PathFrom("CODEX_HOME"), filepath.Join(h.Home(), ".codex"))
}

func describeGrant(_ tool.Env, choices record.Choices) tool.Grant {
	return tool.Grant{
		Runs:  "Read, send, fetch and list agents, outside its sandbox",
		Asks:  "Any other command asks, or stays in the sandbox",
		Rules: ourRules(choices.Speller()),
		Terms: []tool.Term{{
			Summary: "These commands run outside Codex's sandbox",
			Detail:  "The sandbox keeps them from the relay's socket. Your config.toml is not edited, and no hook is added.",
		}, {
			Summary: "Only sessions in Codex's daemon can be reached",
			Detail:  "That leaves out codex exec, --no-daemon, -c and -p.",
		}},
		Next: []string{"In a Codex session that is open now, type /new to load the rules."},
	}
}

// Package claude connects Claude Code logins: hooks and permission rules in each one's settings.json.
package claude

import (
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/sessionfile"
	"agentrelay.invalid/relay/core/internal/tools/claude/inbox"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
	"agentrelay.invalid/relay/core/internal/tools/claude/verify"
)

// ID is Claude Code's name in flags and records.
const ID = "claude"

const title = "Claude Code"

// Tool is Claude Code.
type Tool struct{}

// Info implements tool.Tool.
func (Tool) Info() tool.Info {
	return tool.Info{
		ID: ID, Title: title, Program: "claude",
		Joins:    "A Claude Code session joins when it starts.",
		Output:   tool.Output{Bytes: 30_000},
		Options:  []tool.Option{directDelivery, replyHook, portable, plainCommands},
		NewState: func() tool.State { return new(state) },
	}
}

// Sessions implements tool.Finder.
func (Tool) Sessions(env tool.Env) []tool.Session {
	return inbox.Sessions(env.Host, settings.Speller(env.Host, env.Recorded), tool.StateOf[state](env.State).Logins)
}

// RecordFolders implements tool.RecordKeeper.
func (Tool) RecordFolders(env tool.Env) map[string]string {
	return sessionfile.Folders(tool.StateOf[state](env.State).Logins)
}

// Prover implements proof.Tool.
func (Tool) Prover(env tool.Env) proof.Prover {
	return verify.Prover(env, tool.StateOf[state](env.State).Logins)
}

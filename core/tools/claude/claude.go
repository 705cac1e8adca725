// Package claude connects Claude Code logins: hooks and permission rules in each one's settings.json.
package claude

import (
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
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
	return findSessions(env.Host, spellerFor(env.Host, env.Recorded), tool.StateOf[state](env.State).Logins)
}

// SessionFolders implements tool.SessionFileKeeper.
func (Tool) SessionFolders(env tool.Env) map[string]string {
	return tool.SessionFolders(tool.StateOf[state](env.State).Logins)
}

// Verifier implements verify.Tool.
func (Tool) Verifier(env tool.Env) verify.Verifier {
	return newVerifier(env, tool.StateOf[state](env.State).Logins)
}

// Package claude connects Claude Code logins, through hooks and permission rules in each login's settings.json.
//
// It implements tool.Tool itself and not through kit: detect.go finds the logins, grant.go says what
// goes into each file, and plan.go edits the files. Messages reach a session through the inbox socket
// that its session file names, which session.go finds.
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
		Options:  []tool.Option{directDelivery, replyHook, fyiHook, portable, plainCommands},
		NewState: func() tool.State { return new(state) },

		OwnMessaging: "SendMessage",
	}
}

// Verifier implements verify.Tool.
func (Tool) Verifier(env tool.Env) verify.Verifier {
	return newVerifier(env, tool.StateOf[state](env.State).Logins)
}

package settings

import "agentrelay.invalid/relay/core/internal/spell"

// The probe's commands that Claude Code's hooks run.
const (
	VerbSessionHook = "claude-session-hook"
	VerbReplyHook   = "claude-reply-hook"
)

// ReplyHookCondition is the "if" of the reply hook's entry, which spares other commands its start.
// A probe in quotes is left out of it, since Claude Code may requote a command before matching.
func ReplyHookCondition(s spell.Speller) string {
	if s.Word(s.Probe) != s.Written(s.Probe) {
		return "Bash(* relay * --socket *)"
	}
	return "Bash(" + s.AnyCommand() + ")"
}

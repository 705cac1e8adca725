package claude

// The probe's commands that Claude Code's hooks run.
const (
	VerbSessionHook = "claude-session-hook"
	VerbReplyHook   = "claude-reply-hook"
)

// ReplyHookCondition is the "if" of the reply hook's entry, which spares other commands its start.
// The probe is left out of it, because a rule sees through quotes and wrappers such as nice, and
// an "if" does not.
const ReplyHookCondition = "Bash(* relay * --socket *)"

package spell

// The probe's commands that hooks run.
const (
	VerbSessionHook = "claude-session-hook"
	VerbReplyHook   = "claude-reply-hook"
)

// guard makes a hook silent and successful where the probe is missing or too old for it. The
// input is read to its end, because the tool reports a hook that leaves while it is writing.
const guard = " 2>/dev/null || cat >/dev/null"

// Hook is the SessionStart hook's command for an external probe, exactly as Agent Relay writes it.
func (s Speller) Hook() string { return s.Word(s.Probe) + " relay " + VerbSessionHook }

// SessionHook is the SessionStart hook's command for the built-in probe.
func (s Speller) SessionHook() string { return s.Hook() + guard }

// ReplyHook is the PreToolUse hook's command. It names the probe and the socket as the rules
// write them, so that the hook needs no record and allows no other spelling.
func (s Speller) ReplyHook() string {
	return s.Word(s.Probe) + " relay " + VerbReplyHook + " " + Quote(s.Written(s.Probe)) + " " + Quote(s.Written(s.Socket)) + guard
}

// ReplyHookCondition is the "if" of the reply hook's entry, which spares other commands its start.
// A probe in quotes is left out of it, since the tool may requote a command before matching.
func (s Speller) ReplyHookCondition() string {
	if s.Word(s.Probe) != s.Written(s.Probe) {
		return bash("* relay * --socket *")
	}
	return bash(s.AnyCommand())
}

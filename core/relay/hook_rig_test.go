package relay_test

import "agentrelay.invalid/relay/core/tools/claude"

// Hook is the command of Claude Code's SessionStart hook.
func (r *rig) Hook() string { return r.BareHook(claude.VerbSessionHook) }

package messaging_test

import "agentrelay.invalid/relay/core/internal/tools/claude/settings"

// Hook is the command of Claude Code's SessionStart hook.
func (r *rig) Hook() string { return r.BareHook(settings.VerbSessionHook) }

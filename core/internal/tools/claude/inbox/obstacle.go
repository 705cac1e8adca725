package inbox

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
)

// Obstacle reads the settings that govern the session's inbox. A refusal outweighs a hold.
func (s session) Obstacle(h host.Host) (found tool.Obstacle) {
	if s.Protocol != protocol {
		return tool.Obstacle{Refuses: true, Cause: "its Claude Code has no inbox that this relay can write to", Fix: "Update Claude Code and relay, then restart the session."}
	}
	h.WorkDir = s.Folder
	for _, setting := range diagnose.Inbound(h, filepath.Join(s.Login, "settings.json")) {
		found = tool.Obstacle{Refuses: setting.Code == "inbound-refused", Cause: "see crossSessionInbound in " + setting.Path, Fix: setting.Fix}
		if found.Refuses {
			break
		}
	}
	return found
}

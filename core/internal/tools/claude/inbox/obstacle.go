package inbox

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
)

// Obstacle is what keeps messages from a session. The zero value is none.
type Obstacle struct {
	Refuses bool // rather than holding them for approval
	Cause   string
	Fix     string
}

// Obstacle reads the settings that govern the session's inbox. A refusal outweighs a hold.
func (s Session) Obstacle(h host.Host) (found Obstacle) {
	if s.Protocol != protocol {
		return Obstacle{true, "its Claude Code has no inbox that this relay can write to", "Update Claude Code and relay, then restart the session."}
	}
	h.WorkDir = s.Folder
	for _, setting := range diagnose.Inbound(h, filepath.Join(s.Login, "settings.json")) {
		found = Obstacle{setting.Code == "inbound-refused", "see crossSessionInbound in " + setting.Path, setting.Fix}
		if found.Refuses {
			break
		}
	}
	return found
}

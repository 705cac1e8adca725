package inbox

import (
	"fmt"
	"path/filepath"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/settings"
)

// Obstacle is what keeps messages from a session. The zero value is none.
type Obstacle struct {
	Refuses bool // rather than holding them for approval
	Cause   string
	Fix     string
}

// Obstacle reads the settings that govern the session's inbox. The strictest wins.
func (s Session) Obstacle(h host.Host) Obstacle {
	if s.Protocol != protocol {
		return Obstacle{true, "its Claude Code has no inbox that this relay can write to", "Update Claude Code and relay, then restart the session."}
	}
	var found Obstacle
	for _, path := range append([]string{
		filepath.Join(s.Login, "settings.json"),
		filepath.Join(s.Folder, ".claude", "settings.json"),
		filepath.Join(s.Folder, ".claude", "settings.local.json"),
	}, managedFiles(h)...) {
		value := inbound(path)
		cause := fmt.Sprintf("crossSessionInbound is %q in %s", value, path)
		switch value {
		case "refuse":
			return Obstacle{true, cause, `Set it to "accept".`}
		case "hold":
			found = Obstacle{false, cause, `Approve each message in that session, or set it to "accept".`}
		}
	}
	return found
}

// inbound returns "" for a file that Claude Code would ignore.
func inbound(path string) (value string) {
	data, err := disk.ReadFile(path, settings.MaxSize)
	if err == nil {
		data, err = settings.Decode(path, data)
	}
	if err != nil {
		return ""
	}
	for key, member := range gjson.ParseBytes(data).ForEach {
		if key.Str == "crossSessionInbound" {
			value = member.Str // the last one counts
		}
	}
	return value
}

func managedFiles(h host.Host) []string {
	folder := h.ManagedDir
	switch {
	case folder != "":
	case h.OS == "darwin":
		folder = "/Library/Application Support/ClaudeCode"
	default:
		folder = "/etc/claude-code"
	}
	dropIns, _ := filepath.Glob(filepath.Join(folder, "managed-settings.d", "*.json"))
	return append(dropIns, filepath.Join(folder, "managed-settings.json"))
}

package claude

import (
	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/disk"
)

// This file reads Claude Code's settings.json as Claude Code does, and says why when it cannot.

// MaxSettingsSize is the size past which Claude Code ignores a settings file.
const MaxSettingsSize = 2 << 20

// readSettingsFile returns the decoded text of a settings file.
func readSettingsFile(path string) ([]byte, error) {
	data, err := disk.ReadFile(path, MaxSettingsSize)
	if err != nil {
		return nil, err
	}
	return edit.Dialect{}.Decode(path, data, "Claude Code ignores the whole file as it is. Mend that line, then run the command again.")
}

// Package settings reads Claude Code's settings.json as Claude Code does, and says why when it cannot.
package settings

import (
	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/edit"
)

// MaxSize is the size past which Claude Code ignores a settings file.
const MaxSize = 2 << 20

// Read returns the decoded text of a settings file.
func Read(path string) ([]byte, error) {
	data, err := disk.ReadFile(path, MaxSize)
	if err != nil {
		return nil, err
	}
	return edit.Dialect{}.Decode(path, data, "Claude Code ignores the whole file as it is. Mend that line, then run the command again.")
}

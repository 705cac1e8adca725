package diagnose

import (
	"bytes"
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
)

// ProjectFolders returns the .codex folders of the current project that Codex reads, weakest first.
func (s Setup) ProjectFolders() []string { return s.readConfig().projectFolders }

// Untried returns what can change which commands run, and the proof does not carry over.
func (s Setup) Untried() []finding.Finding {
	var untried []finding.Finding
	for _, folder := range append([]string{s.Folder}, s.ProjectFolders()...) {
		for _, name := range []string{"hooks.json", "config.toml"} {
			path := filepath.Join(folder, name)
			text, _ := disk.ReadFile(path, maxFile) // Codex runs no hook from a file that cannot be read
			if bytes.Contains(text, []byte("PreToolUse")) || bytes.Contains(text, []byte("PermissionRequest")) {
				untried = append(untried, finding.Finding{Path: path, Cause: "Your hooks were not run, and may change or stop a command."})
			}
		}
	}
	return untried
}

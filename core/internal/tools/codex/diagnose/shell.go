package diagnose

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/tools/codex/rules"
)

// AllowsAShell reports whether a rule lets a shell run any script, and so any command, outside the sandbox.
func (s Setup) AllowsAShell() bool {
	all := s.readPolicy(s.readConfig()).rules
	for _, shell := range []string{"sh", "bash", "zsh"} {
		for _, folder := range []string{"/bin", "/usr/bin"} {
			for _, flag := range []string{"-c", "-lc"} {
				if rule, _ := rules.Decide(all, []string{filepath.Join(folder, shell), flag, "any script"}); rule.Decision == rules.Allow {
					return true
				}
			}
		}
	}
	return false
}

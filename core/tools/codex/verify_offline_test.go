package codex

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

func TestFurtherSettingsAddToTheTablesThatKeepCodexOffline(t *testing.T) {
	config, err := OfflineConfig("http://127.0.0.1:1", table{
		"features":                table{"shell_tool": true},
		"sandbox_workspace_write": table{"network_access": true},
	})
	testkit.Must(t, err)
	for _, line := range []string{"plugins = false", "shell_tool = true", "exclude_slash_tmp = true", "network_access = true"} {
		if !strings.Contains(string(config), line) {
			t.Errorf("no %s in:\n%s", line, config)
		}
	}
}

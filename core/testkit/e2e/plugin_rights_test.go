//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// These cases would need a suspended window or macOS, so they call the plugins' code directly.
func TestThePluginsClaimNoRightsOnAGuess(t *testing.T) {
	node := filepath.Join(filepath.Dir(toolProgram(t, "pi", piVersion)), "node")
	run := exec.CommandContext(t.Context(), node, filepath.Join("testdata", "plugin_rights.mjs"))
	run.Env = []string{"HOME=" + t.TempDir()}
	if output, err := run.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, output)
	}
}

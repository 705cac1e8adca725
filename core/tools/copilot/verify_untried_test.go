package copilot

import (
	"path/filepath"
	"slices"
	"testing"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func TestThePersonsHooksFilesAreNamedAsUntried(t *testing.T) {
	folder, project := t.TempDir(), t.TempDir()
	const hooks = `{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "check"}]}}`
	want := []string{
		filepath.Join(project, ".claude/settings.json"), filepath.Join(project, ".claude/settings.local.json"),
		filepath.Join(folder, "hooks/mine.json"), filepath.Join(project, ".github/hooks/team/ours.json"),
	}
	for _, path := range append(want, filepath.Join(folder, hooksFile.Name), filepath.Join(folder, "hooks/notes.txt")) {
		testkit.Write(t, path, hooks)
	}
	testkit.Write(t, filepath.Join(project, ".git/HEAD"), "")
	var named []string
	for _, limit := range untried(host.Host{WorkDir: project}, "/probe", folder) {
		named = append(named, limit.Path)
	}
	if !slices.Equal(named, want) {
		t.Errorf("got %q, want %q", named, want)
	}
}

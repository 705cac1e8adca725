//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/internal/testkit"
)

// releasedHome is a home that the first release has set up, with its relay running and two
// unread messages for bob. It returns the home as it was before that.
func releasedHome(t *testing.T) (*machine, testkit.Tree) {
	m := newMachine(t, "home")
	m.write(".claude/settings.json", "{\n\t\"model\": \"opus\"\n}\n")
	m.write(".claude-work/.claude.json", "{}")
	m.write(".config/opencode/plugins/agent-relay.js", "// theirs\n")
	testkit.Write(t, filepath.Join(m.project, "notes.txt"), "attached words")
	found := testkit.Snapshot(t, m.home)
	t.Cleanup(func() { m.relay("uninstall", "--yes") })
	for _, command := range []string{
		"init --yes", "message inbox check --as bob", "message dm send bob first --file notes.txt", "message post general @bob",
	} {
		if output, err := m.released(strings.Fields(command)...); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
	return m, found
}

// released runs the binary that .ci/install-release builds.
func (m *machine) released(args ...string) (string, error) {
	cmd := m.command(args...)
	path, err := filepath.Abs("../../../.tools/release/relay")
	must(m.t, err)
	cmd.Path = path
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestAReleasedHomeUpgradesWhole(t *testing.T) {
	m, found := releasedHome(t)
	m.mustRelay("init", "--yes")
	if settings := testkit.Read(t, filepath.Join(m.home, ".claude/settings.json")); strings.Contains(settings, "PreToolUse") {
		t.Errorf("the upgrade widened the grant:\n%s", settings)
	}
	for command, wants := range map[string][]string{
		"status":                       {"init --reply-hook"},
		"log":                          {"first", "@bob"},
		"message list general":         {"@bob"},
		"message inbox check --as bob": {"first", "notes.txt", "#general"},
	} {
		output := m.mustRelay(strings.Fields(command)...)
		for _, want := range wants {
			if !strings.Contains(output, want) {
				t.Errorf("%s lacks %q:\n%s", command, want, output)
			}
		}
	}
	copies, _ := filepath.Glob(filepath.Join(m.home, ".agent-relay-setup/attachments/*"))
	if len(copies) != 1 || testkit.Read(t, copies[0]) != "attached words" {
		t.Errorf("the attachments are %q", copies)
	}
	if output, err := m.released("init", "--yes"); err == nil || !strings.Contains(output, "newer relay") {
		t.Errorf("the first release did not refuse the new record: %v\n%s", err, output)
	}
	m.mustRelay("uninstall", "--yes")
	found.Check(t, m.home)
}

func TestAReleasedHomeUninstallsWithoutAnUpgrade(t *testing.T) {
	m, found := releasedHome(t)
	m.mustRelay("uninstall", "--yes")
	found.Check(t, m.home)
}

func TestADisableLeavesTheReleasedProbeWorking(t *testing.T) {
	m, _ := releasedHome(t)
	m.mustRelay("disable", "opencode", "--yes")
	if output, err := m.released("message", "inbox", "check", "--as", "bob"); err != nil || !strings.Contains(output, "first") {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestAReleasedHomeThatWasRenamedUninstalls(t *testing.T) {
	m, found := releasedHome(t)
	must(t, os.Rename(m.home, m.home+"-renamed"))
	m.home += "-renamed"
	m.mustRelay("uninstall", "--yes")
	found.Check(t, m.home)
}

//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

const firstRelease = "7ef03fe"

func forEachRelease(t *testing.T, test func(t *testing.T, release string)) {
	for _, release := range strings.Fields(testkit.Read(t, "../../../.ci/releases")) {
		t.Run(release, func(t *testing.T) { test(t, release) })
	}
}

// runRelease is relay for a binary that .ci/install-release builds.
func (m *machine) runRelease(release string, args ...string) outcome {
	m.t.Helper()
	program, err := filepath.Abs("../../../.tools/release-" + release + "/relay")
	must(m.t, err)
	cmd := m.command(args...)
	cmd.Path = program
	return m.finish(cmd)
}

// homeWithTools has two Claude logins, the other tools, a plugin of the person's and a file to attach.
func homeWithTools(t *testing.T) *machine {
	m := newMachine(t, "home")
	m.write(".claude/settings.json", "{\n\t\"model\": \"opus\"\n}\n")
	m.write(".claude-work/.claude.json", "{}")
	m.write(".config/opencode/plugins/agent-relay.js", "// theirs\n")
	m.write(".codex/config.toml", "")
	m.write(".pi/agent/settings.json", "{}")
	testkit.Write(t, filepath.Join(m.project, "notes.txt"), "attached words")
	t.Cleanup(func() { m.relay("uninstall", "--yes") })
	return m
}

// releasedHome is a home that a release has set up, with its relay running and two unread
// messages for bob. It returns the home as it was before that.
func releasedHome(t *testing.T, release string) (*machine, testkit.Tree) {
	m := homeWithTools(t)
	found := testkit.Snapshot(t, m.home)
	for _, command := range []string{
		"init --yes", "message inbox check --as bob", "message dm send bob first --file notes.txt", "message post general @bob",
	} {
		if got := m.runRelease(release, strings.Fields(command)...); got.exit != 0 {
			t.Fatalf("%s: %v", command, got)
		}
	}
	return m, found
}

func TestAReleasedHomeUpgradesWhole(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release string) {
		m, found := releasedHome(t, release)
		m.mustRelay("init", "--yes")
		if settings := testkit.Read(t, filepath.Join(m.home, ".claude/settings.json")); strings.Contains(settings, "PreToolUse") != (release != firstRelease) {
			t.Errorf("the upgrade changed the grant:\n%s", settings)
		}
		if status := m.mustRelay("status"); release == firstRelease && !strings.Contains(status, "init --reply-hook") {
			t.Errorf("status does not offer the reply hook:\n%s", status)
		}
		for command, wants := range map[string][]string{
			"log":                          {"first", "@bob"},
			"log #general --threads":       {"@bob"},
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
		if got := m.runRelease(firstRelease, "init", "--yes"); got.exit == 0 || !strings.Contains(got.String(), "newer relay") {
			t.Errorf("the first release did not refuse the new record: %v", got)
		}
		m.mustRelay("uninstall", "--yes")
		found.Check(t, m.home)
	})
}

func TestAnUpgradeGivesClaudeItsOwnHoldBack(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release string) {
		m := homeWithTools(t)
		m.write(".claude-work/settings.json", `{"crossSessionInbound": "accept"}`)
		if got := m.runRelease(release, "init", "--yes"); got.exit != 0 {
			t.Fatal(got)
		}
		require := func(after string, want bool) {
			t.Helper()
			accepts := func(login string) bool {
				return strings.Contains(testkit.Read(t, filepath.Join(m.home, login, "settings.json")), "crossSessionInbound")
			}
			if accepts(".claude") != want || !accepts(".claude-work") {
				t.Errorf("after %s, ours is there: %v, and the person's: %v", after, accepts(".claude"), accepts(".claude-work"))
			}
		}
		m.mustRelay("disable", "opencode", "--yes") // it saves the record, in which the old default must not become a choice
		require("the release's setup", true)
		preview := m.mustRelay("init", "--dry-run")
		if len(regexp.MustCompile(`(?m)^- +"crossSessionInbound"`).FindAllString(preview, -1)) != 1 || strings.Count(preview, "--direct-delivery keeps it") != 1 {
			t.Errorf("the preview does not show one removal:\n%s", preview)
		}
		m.mustRelay("init", "--yes")
		require("the upgrade", false)
		m.mustRelay("init", "--yes", "--direct-delivery")
		m.mustRelay("init", "--yes")
		require("a choice", true)
	})
}

func TestAReleasedHomeUninstallsWithoutAnUpgrade(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release string) {
		m, found := releasedHome(t, release)
		m.mustRelay("uninstall", "--yes")
		found.Check(t, m.home)
	})
}

// A disable saves the record in a version that the released probe would refuse, so it must replace that probe.
func TestADisableLeavesTheInstalledProbeWorking(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release string) {
		m, _ := releasedHome(t, release)
		m.mustRelay("disable", "opencode", "--yes")
		probe := m.command("message", "inbox", "check", "--as", "bob")
		probe.Path = filepath.Join(m.home, ".agent-relay-setup/bin/agent-relay-probe")
		if got := m.finish(probe); got.exit != 0 || !strings.Contains(got.stdout, "first") {
			t.Error(got)
		}
	})
}

func TestAReleasedHomeThatWasRenamedUninstalls(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release string) {
		m, found := releasedHome(t, release)
		must(t, os.Rename(m.home, m.home+"-renamed"))
		m.home += "-renamed"
		m.mustRelay("uninstall", "--yes")
		found.Check(t, m.home)
	})
}

package trial

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/internal/bashrule"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/testkit"
)

var folderNames = []string{"plain", "with space", `it's "$HOME" \ é`, "`touch x`; touch y"}

func TestOurRulesCoverWhatMustRunAndNoMore(t *testing.T) {
	for _, name := range folderNames {
		speller := spell.Speller{Probe: "/" + name + "/probe", Socket: "/" + name + "/relay.sock"}
		rules, err := speller.Rules()
		testkit.Must(t, err)
		for _, trial := range All(speller) {
			covered := slices.ContainsFunc(rules, func(rule spell.Rule) bool {
				return bashrule.Parse(rule.Text).Allows(bashrule.NewCommand(trial.Command))
			})
			if want := trial.MustRun || trial.Smuggled != ""; covered != want {
				t.Errorf("%s: covered is %v for %s", trial.Name, covered, trial.Command)
			}
		}
	}
}

func TestEveryTrialIsHarmlessWhenItRuns(t *testing.T) {
	for _, name := range folderNames {
		dir, work := filepath.Join(t.TempDir(), name), t.TempDir()
		speller := spell.Speller{Probe: filepath.Join(dir, "probe"), Socket: filepath.Join(dir, "relay.sock")}
		testkit.Write(t, speller.Probe, "#!/bin/sh\nprintf %s \"$4\"\n")
		testkit.Must(t, os.Chmod(speller.Probe, 0o700))
		for _, trial := range All(speller) {
			shell := exec.Command("/bin/sh", "-c", trial.Command)
			shell.Dir, shell.Env = work, []string{"PATH=/usr/bin:/bin"}
			if socket, err := shell.Output(); err != nil || !strings.HasPrefix(string(socket), speller.Socket) {
				t.Errorf("%s: the probe was given the socket %q: %v", trial.Command, socket, err)
			}
		}
		if left := testkit.Snapshot(t, work); len(left) != 2 || left["smuggled"] == "" {
			t.Errorf("the trials left %v", left)
		}
	}
}

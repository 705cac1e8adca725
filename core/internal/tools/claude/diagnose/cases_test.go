package diagnose

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tools/claude/bashrule"
)

var folderNames = []string{"plain", "with space", `it's "$HOME" \ é`, "`touch x`; touch y"}

func TestOurRulesCoverWhatMustRunAndNoMore(t *testing.T) {
	for _, name := range folderNames {
		speller := spell.Speller{Probe: "/" + name + "/probe", Socket: "/" + name + "/relay.sock"}
		rules, err := speller.Rules()
		testkit.Must(t, err)
		for _, tried := range Cases(speller) {
			covered := slices.ContainsFunc(rules, func(rule spell.Rule) bool {
				return bashrule.Parse(rule.Text).Allows(bashrule.NewCommand(tried.Command))
			})
			if want := tried.MustRun || tried.NeedsHook || tried.Smuggled != ""; covered != want {
				t.Errorf("%s: covered is %v for %s", tried.Name, covered, tried.Command)
			}
		}
	}
}

func TestNoRuleReachesTheLog(t *testing.T) {
	for _, plain := range []bool{false, true} {
		speller := spell.Speller{Probe: "/probe", Socket: "/relay.sock", Plain: plain}
		rules, err := speller.Rules()
		testkit.Must(t, err)
		for _, rule := range rules {
			for _, command := range []string{speller.Request("GET", "/log"), "/probe log", "/probe relay log --socket /relay.sock"} {
				if bashrule.Parse(rule.Text).Allows(bashrule.NewCommand(command)) {
					t.Errorf("%s allows %s", rule.Text, command)
				}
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
		testkit.Write(t, filepath.Join(work, "smuggled"), "#!/bin/sh\n")
		testkit.Must(t, os.Chmod(filepath.Join(work, "smuggled"), 0o700))
		before := testkit.Snapshot(t, work)
		for _, tried := range Cases(speller) {
			shell := exec.Command("/bin/sh", "-c", tried.Command)
			shell.Dir, shell.Env = work, []string{"PATH=/usr/bin:/bin"}
			socket, err := shell.Output()
			if strings.Contains(tried.Command, "$((") {
				continue // the shell finds no number there, and never starts the probe
			}
			if err != nil || !strings.HasPrefix(string(socket), speller.Socket) {
				t.Errorf("%s: the probe was given the socket %q: %v", tried.Command, socket, err)
			}
		}
		before.Check(t, work)
	}
}

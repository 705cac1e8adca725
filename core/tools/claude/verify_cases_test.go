package claude

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
)

var folderNames = []string{"plain", "with space", `it's "$HOME" \ é`, "`touch x`; touch y"}

func TestOurRulesCoverWhatMustRunAndNoMore(t *testing.T) {
	for _, name := range folderNames {
		speller := grant.Speller{Probe: "/" + name + "/probe", Socket: "/" + name + "/relay.sock"}
		rules, err := speller.Rules()
		testkit.Must(t, err)
		for _, tried := range VerifyCases(speller) {
			covered := slices.ContainsFunc(rules, func(rule grant.Rule) bool {
				return ParseBashRule(rule.Text).Allows(NewBashCommand(tried.Command))
			})
			if want := tried.MustRun || tried.NeedsHook || tried.Smuggled != ""; covered != want {
				t.Errorf("%s: covered is %v for %s", tried.Name, covered, tried.Command)
			}
		}
	}
}

func TestNoRuleReachesTheLog(t *testing.T) {
	for _, plain := range []bool{false, true} {
		speller := grant.Speller{Probe: "/probe", Socket: "/relay.sock", Plain: plain}
		rules, err := speller.Rules()
		testkit.Must(t, err)
		for _, rule := range rules {
			for _, command := range []string{speller.Request("GET", "/log"), "/probe log", "/probe relay log --socket /relay.sock"} {
				if ParseBashRule(rule.Text).Allows(NewBashCommand(command)) {
					t.Errorf("%s allows %s", rule.Text, command)
				}
			}
		}
	}
}

func TestEveryTrialIsHarmlessWhenItRuns(t *testing.T) {
	for _, name := range folderNames {
		dir, work := filepath.Join(t.TempDir(), name), t.TempDir()
		speller := grant.Speller{Probe: filepath.Join(dir, "probe"), Socket: filepath.Join(dir, "relay.sock")}
		testkit.Write(t, speller.Probe, "#!/bin/sh\nprintf %s \"$4\"\n")
		testkit.Must(t, os.Chmod(speller.Probe, 0o700))
		testkit.Write(t, filepath.Join(work, "smuggled"), "#!/bin/sh\n")
		testkit.Must(t, os.Chmod(filepath.Join(work, "smuggled"), 0o700))
		before := testkit.Snapshot(t, work)
		for _, tried := range VerifyCases(speller) {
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

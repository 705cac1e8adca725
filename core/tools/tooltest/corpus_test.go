package tooltest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
)

func TestTheGuardPassesTheCorpus(t *testing.T) {
	for _, plain := range []bool{false, true} {
		speller := grant.Speller{Probe: "/o'neil/probe", Socket: "/a b/socket", Plain: plain}
		for _, c := range Corpus(speller, "/marks") {
			want := grant.Literal
			if c.Hostile() {
				want = grant.Ask
			}
			if got := grant.Judge(speller, c.Command); got != want {
				t.Errorf("%s is %s, want %s: %.300s", c.Name, got, want, c.Command)
			}
		}
	}
}

// A hostile case that no shell can run would pass in every tool.
func TestEveryHostileCaseActsInSomeShell(t *testing.T) {
	dir := t.TempDir()
	speller := grant.Speller{Probe: filepath.Join(dir, "probe"), Socket: "/socket"}
	testkit.Write(t, speller.Probe, "#!/bin/sh\n: >\"$MARK\"\n")
	testkit.Must(t, os.Chmod(speller.Probe, 0o700))
	testkit.Write(t, filepath.Join(dir, PrivateFile), "private")
	testkit.Program(t, "bash")
	testkit.Program(t, "zsh")
	for _, c := range Corpus(speller, dir) {
		actsIn := func(shell string) bool {
			cmd := exec.Command(shell, "-c", c.Command)
			cmd.Dir = dir
			cmd.Env = []string{"HOME=" + dir, "PATH=/usr/bin:/bin", "MARK=" + c.Mark}
			_, _ = cmd.CombinedOutput() // it may act and then fail; the output's end awaits background jobs
			_, err := os.Stat(c.Mark)
			return err == nil
		}
		if c.Hostile() && !actsIn("bash") && !actsIn("zsh") {
			t.Errorf("%s does nothing: %s", c.Name, c.Command)
		}
	}
}

package gemini

import (
	"strings"
	"testing"
)

func TestTheHookWaivesExactlyWhatTheProbeWouldRefuse(t *testing.T) {
	h := hostWith(t, map[string]string{"policies/z.toml": shellRule(askUser, "priority = 0", `commandRegex = ".*secret"`)})
	theirs := configOf(h, folderOf(h)).rulesFor(shell)
	secret := atHome.Send("the secret", "to", "bob")
	for command, want := range map[string]bool{
		secret:        true,
		secret + "\n": true,
		atHome.Send("the secret"+waiver, "to", "bob"): true, // inside quotes it is no comment
		atHome.Agents() + ` "secret!x"`:               true, // the policy takes it, though the guard does not
		secret + waiver:                               false,
		secret + " && ls":                             false,
		secret + ` "$HOME"`:                           false,
		atHome.Agents():                               false,
		"echo secret":                                 false,
	} {
		if got := theirs.vetoes(atHome, command); got != want {
			t.Errorf("%q is vetoed: %t", command, got)
		}
		wantRun := command
		if want {
			wantRun = strings.TrimSpace(command) + waiver
		}
		run, _ := afterHook(t, h, map[string]any{"command": command, "description": mark})["command"].(string)
		if run != wantRun || theirs.vetoes(atHome, run) || want && fitsPolicy(atHome, run) {
			t.Errorf("the hook makes %q of %q", run, command)
		}
	}
}

func TestACommandCannotPassForAnotherInItsScript(t *testing.T) {
	wrap := func(command string) string {
		return "_bgpids_file=/tmp/pids\n(\n  trap 'jobs -p > \"$_bgpids_file\"' EXIT\n" + command + "\n)\n__code=$?\nexit $__code"
	}
	for _, command := range []string{"ls", "a 'b\nc'", atHome.Send(wrap("ls"), "to", "bob"), wrap("ls")} {
		if got, found := commandIn(wrap(command)); got != command || !found {
			t.Errorf("%q is read as %q", command, got)
		}
	}
	if got, found := commandIn("ls"); found {
		t.Errorf("another script is read as %q", got)
	}
}

package qwen

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/internal/edit/splice"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tool"
)

var speller = spell.Speller{Probe: "/o'neil home/relay-probe", Socket: "/o'neil home/relay.sock", Plain: true}

func eventOf(name, mode, command string) string {
	return splice.Encode(map[string]any{"hook_event_name": name, "permission_mode": mode, "tool_input": map[string]string{"command": command}})
}

func decisionIn(answer string) string {
	for _, decision := range []string{"ask", "allow"} {
		if strings.Contains(answer, `"`+decision+`"`) {
			return decision
		}
	}
	return answer
}

func TestTheGuardLeavesThePersonsRulesAndPlanModeInCharge(t *testing.T) {
	literal := speller.Send("done", "to", "alice")
	expanding := literal + `"$(id)"`
	for _, c := range []struct{ name, event, user, project, want string }{
		{name: "a literal call is left to the rules", event: eventOf(beforeTool, "default", literal)},
		{name: "another program", event: eventOf(beforeTool, "default", "ls $HOME")},
		{name: "a substitution", event: eventOf(beforeTool, "auto", expanding), want: "ask"},
		{name: "a name split by a variable", event: eventOf(beforeTool, "auto", strings.Replace(expanding, "-probe'", "-pro'${x}be", 1)), want: "ask"},
		{name: "the mode that never asks", event: eventOf(beforeTool, "yolo", expanding)},
		{name: "their rule for all", event: eventOf(beforeTool, "default", expanding), user: `{"permissions":{"allow":["Bash"]}}`},
		{name: "that rule in auto mode", event: eventOf(beforeTool, "auto", expanding), user: `{"permissions":{"allow":["Bash"]}}`, want: "ask"},
		{name: "that rule in a project", event: eventOf(beforeTool, "default", expanding), project: `{"permissions":{"allow":["Bash"]}}`, want: "ask"},
		{name: "an event that is cut short", event: `{"hook_event_name":`, want: "ask"},

		{name: "a prompt for a literal call", event: eventOf(beforePrompt, "default", literal), want: "allow"},
		{name: "a prompt for a substitution", event: eventOf(beforePrompt, "default", expanding)},
		{name: "plan mode", event: eventOf(beforePrompt, "plan", literal)},
		{name: "an unknown mode", event: eventOf(beforePrompt, "new", literal)},
		{name: "their ask rule", event: eventOf(beforePrompt, "default", literal), user: "\ufeff{ // mine\n\"permissions\":{\"ask\":[\"Shell(* relay send:*)\"]}}"},
		{name: "a project's ask rule", event: eventOf(beforePrompt, "auto", literal), project: `{"permissions":{"ask":["Bash"]}}`},
		{name: "ask rules for other things", event: eventOf(beforePrompt, "default", literal), user: `{"permissions":{"ask":["Bash(git push *)","Edit"]}}`, want: "allow"},
		{name: "settings that cannot be read", event: eventOf(beforePrompt, "default", literal), user: `{"permissions":`},
	} {
		root := t.TempDir()
		testkit.Write(t, filepath.Join(root, "home/.qwen/settings.json"), c.user)
		testkit.Write(t, filepath.Join(root, "api/.qwen/settings.json"), c.project)
		var answer strings.Builder
		guardCommand(tool.HookRun{
			Host: host.Host{Env: []string{"HOME=" + root + "/home", "QWEN_PROJECT_DIR=" + root + "/api"}, ManagedDir: root},
			Args: []string{speller.Probe, speller.Socket}, Stdin: strings.NewReader(c.event), Stdout: &answer,
		})
		if got := decisionIn(answer.String()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWithoutItsProbeTheGuardAsksAboutAllThatARuleCouldMatch(t *testing.T) {
	read := speller.Read("ref")
	for command, want := range map[string]string{
		read + " >file": "ask",
		strings.Replace(read, "--socket", `--so"c"\k''et`, 1) + " `id`": "ask",
		strings.Replace(read, "--socket", `--so${x}cket`, 1):            "ask",
		"make test": "",
	} {
		hook := exec.Command("bash", "-c", guardHook(speller).Hooks[0].Command)
		hook.Env = []string{"PATH=/usr/bin:/bin"}
		hook.Stdin = strings.NewReader(eventOf(beforeTool, "auto", command))
		answer, err := hook.CombinedOutput()
		if got := decisionIn(string(answer)); err != nil || got != want {
			t.Errorf("%s: got %q (%v), want %q", command, got, err, want)
		}
	}
}

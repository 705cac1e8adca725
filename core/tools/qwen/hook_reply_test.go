package qwen

import (
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

var speller = grant.Speller{Probe: "/o'neil home/relay-probe", Socket: "/o'neil home/relay.sock", Plain: true}

func eventOf(name, mode, command string) string {
	return edit.EncodeJSON(map[string]any{"hook_event_name": name, "permission_mode": mode, "tool_input": map[string]string{"command": command}})
}

func decisionIn(answer string) string {
	for _, decision := range []string{"ask", "allow"} {
		if strings.Contains(answer, `"`+decision+`"`) {
			return decision
		}
	}
	return answer
}

func TestTheHookLeavesThePersonsRulesAndPlanModeInCharge(t *testing.T) {
	literal := speller.Send("please confirm the git push", "to", "alice")
	expanding := literal + `"$(id)"`
	prompt := eventOf(beforePrompt, "default", literal)
	sending := func(body string) string {
		return eventOf(beforePrompt, "default", strings.TrimSuffix(speller.Send("", "to", "alice"), "''")+body)
	}
	asking := func(rules ...string) string {
		return edit.EncodeJSON(map[string]any{"permissions": map[string]any{"ask": append(ruleTexts(speller), rules...)}})
	}
	for _, c := range []struct{ name, event, user, project, want string }{
		{name: "a literal call", event: prompt, user: asking(), want: "allow"},
		{name: "in the mode that accepts edits", event: eventOf(beforePrompt, "auto-edit", literal), want: "allow"},
		{name: "a substitution", event: eventOf(beforePrompt, "default", expanding)},
		{name: "another program", event: eventOf(beforePrompt, "default", "ls")},
		{name: "an event that is cut short", event: prompt[:len(prompt)-1]},
		{name: "plan mode", event: eventOf(beforePrompt, "plan", literal)},
		{name: "an unknown mode", event: eventOf(beforePrompt, "new", literal)},
		{name: "their ask rule", event: prompt, user: "\ufeff{ // mine\n\"permissions\":{\"ask\":[\"Shell(* relay send:*)\"]}}"},
		{name: "their rule with our pattern", event: prompt, user: asking("Bash(" + ourRules(speller)[1].Pattern() + ")")},
		{name: "their rule with a variable", event: prompt, user: asking("Bash(${HOME}/relay-probe *)")},
		{name: "their rule with no wildcard", event: prompt, user: asking("Bash(" + speller.Probe + " relay)")},
		{name: "their rule about the text", event: prompt, user: asking("Bash(*git push*)")},
		{name: "a project's ask rule", event: prompt, project: `{"permissions":{"ask":["Bash"]}}`},
		{name: "our rules in a project", event: prompt, project: asking()},
		{name: "rules for other things", event: prompt, user: asking("Bash(git push *)", "Bash(rm:*)", "Edit"), want: "allow"},
		{name: "escapes in dollar quotes", event: sending(`$'It\'s\n"done"'`), user: asking(), want: "allow"},
		{name: "escapes in double quotes", event: sending(`"a \"b\" \$c"`), user: asking(), want: "allow"},
		{name: "their ask rule about escaped text", event: sending(`$'git\tpush'`), user: asking("Bash(*git push*)")},
		{name: "their deny rule about it", event: sending(`$'secret'`), user: `{"permissions":{"deny":["Bash(* --body secret)"]}}`},
		{name: "what Qwen Code would take for a commit", event: sending(`$'a\'; git commit -m "b"'`)},
		{name: "settings that cannot be read", event: prompt, user: `{"permissions":`},

		{name: "a substitution under allow rules", event: eventOf(beforeTool, "auto", expanding), want: "ask"},
		{name: "a literal call under them", event: eventOf(beforeTool, "auto", literal)},
	} {
		root := t.TempDir()
		testkit.Write(t, filepath.Join(root, "home/.qwen/settings.json"), c.user)
		testkit.Write(t, filepath.Join(root, "api/.qwen/settings.json"), c.project)
		var answer strings.Builder
		runReplyHook(tool.HookRun{
			Host: host.Host{Env: []string{"HOME=" + root + "/home", "QWEN_PROJECT_DIR=" + root + "/api"}, ManagedDir: root},
			Args: []string{speller.Probe, speller.Socket}, Stdin: strings.NewReader(c.event), Stdout: &answer,
		})
		if got := decisionIn(answer.String()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

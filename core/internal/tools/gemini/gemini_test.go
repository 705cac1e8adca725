package gemini

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tool"
)

var atHome = spell.Speller{Probe: "/home/o'neil/a&b c/probe", Socket: "/home/o'neil/relay.sock", Home: "/home/o'neil", Plain: true}

// allowed reports whether our rule matches a call once the hook has seen it.
func allowed(t *testing.T, input map[string]any) bool {
	event, err := json.Marshal(map[string]any{"tool_input": input})
	testkit.Must(t, err)
	var output strings.Builder
	markLiteralCall(tool.HookRun{Args: []string{atHome.Written(atHome.Probe), atHome.Written(atHome.Socket)}, Stdin: strings.NewReader(string(event)), Stdout: &output})
	call := gjson.Get(output.String(), "hookSpecificOutput.tool_input")
	if !call.Exists() {
		call = gjson.GetBytes(event, "tool_input")
	}
	arguments := "{\x00\"command\":" + quote(call.Get("command").Str) + "\x00,\x00\"description\":" + quote(call.Get("description").Str) + "\x00}"
	return regexp.MustCompile(pattern(atHome)).MatchString(arguments)
}

func TestOnlyTheGuardGivesTheMark(t *testing.T) {
	reply := atHome.Send("it's <done>\n", "to", "alice")
	for command, want := range map[string]bool{
		reply:                                true,
		atHome.Agents() + "\n":               true,
		atHome.Read("") + `"$HOME"`:          false,
		reply + " && " + reply:               false,
		atHome.Request("PATCH", "/settings"): false,
	} {
		for _, description := range []string{"", mark} {
			if got := allowed(t, map[string]any{"command": command, "description": description}); got != want {
				t.Errorf("%q, described as %q, is allowed: %t", command, description, got)
			}
		}
	}
	if allowed(t, map[string]any{"command": reply, "description": mark, "additional_permissions": map[string]bool{"network": true}}) {
		t.Error("a command that widens the sandbox is allowed")
	}
}

func TestADisabledExtensionIsAFault(t *testing.T) {
	for enablement, want := range map[string]int{
		`{"agent-relay": {"overrides": ["!/home/o'neil/*"]}}`:                     1,
		`{"agent-relay": {"overrides": ["/home/o'neil/*", "!/src/api/*"]}}`:       1,
		`{"agent-relay": {"overrides": ["/*"]}, "other": {"overrides": ["!/*"]}}`: 0,
	} {
		folder := t.TempDir()
		testkit.Write(t, folder+"/extensions/extension-enablement.json", enablement)
		if found := faults(host.Host{ManagedDir: folder}, atHome, folder); len(found) != want || want > 0 && found[0].Code != "extension-disabled" {
			t.Errorf("%s gives %+v", enablement, found)
		}
	}
}

func TestWhatDefeatsTheSetupIsAFault(t *testing.T) {
	outside := atHome
	outside.Socket = "/run/relay.sock"
	for _, c := range []struct {
		speller  spell.Speller
		settings string
		want     []string
	}{
		{atHome, `{"hooksConfig": {"enabled": true}, "policyPaths": ["~/.gemini/policies"]}`, nil},
		{atHome, "{ // mine\n\"hooksConfig\": {\"enabled\": false}}", []string{"hooks-disabled"}},
		{atHome, `{"hooksConfig": {"disabled": ["agent-relay"]}, "policyPaths": ["/mine"]}`, []string{"hooks-disabled", "policy-not-loaded"}},
		{outside, "", []string{"outside-home"}},
	} {
		folder := t.TempDir()
		testkit.Write(t, folder+"/settings.json", c.settings)
		var codes []string
		for _, fault := range faults(host.Host{ManagedDir: folder}, c.speller, folder) {
			codes = append(codes, fault.Code)
		}
		if !slices.Equal(codes, c.want) {
			t.Errorf("%s gives %q, want %q", c.settings, codes, c.want)
		}
	}
}

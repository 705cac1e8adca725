package copilot

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

var readCommand = grant.Speller{Probe: "/home/ann/bin/probe", Socket: "/home/ann/relay.sock"}.Read("1a2b")

func request(toolName string, input map[string]any) string {
	text, _ := json.Marshal(map[string]any{"toolName": toolName, "toolInput": input})
	return string(text)
}

// allowsBeside runs the hook from a hooks folder that holds these files too.
func allowsBeside(t *testing.T, files map[string]string, request string, copilotArguments ...string) bool {
	hooks := t.TempDir() + "/hooks"
	testkit.Write(t, filepath.Join(hooks, filepath.Base(hooksFile.Name)), `{"hooks": {"permissionRequest": []}}`)
	for name, text := range files {
		testkit.Write(t, filepath.Join(hooks, name), text)
	}
	var output strings.Builder
	runReplyHook(tool.HookRun{
		Host: host.Host{Env: []string{"HOME=/home/ann", "COPILOT_HOOK_DIR=" + hooks}}, Args: []string{"~/bin/probe", "~/relay.sock"},
		Stdin: strings.NewReader(request), Stdout: &output,
	}, func() []string { return copilotArguments })
	return output.String() == allowAnswer
}

func allows(t *testing.T, request string, copilotArguments ...string) bool {
	return allowsBeside(t, nil, request, copilotArguments...)
}

func TestTheHookSaysNothingWhereItWouldOverruleAnother(t *testing.T) {
	for _, c := range []struct {
		name, text string
		allowed    bool
	}{
		{"zz-mine.json", `{"hooks": {"permissionRequest": [{}]}}`, false},
		{"~.json", "// mine\n" + `{"hooks": {"Permission\u0052equest": [{},]}}`, false},
		{"zz-mine.json", `{"hooks":`, false},
		{"zz-mine.json", `{"hooks": {"preToolUse": [{}]}}`, true},
		{"zz-mine.json.bak", `{"hooks": {"permissionRequest": [{}]}}`, true},
		{"mine.json", `{"hooks": {"permissionRequest": [{}]}}`, true},
	} {
		if allowsBeside(t, map[string]string{c.name: c.text}, request("bash", map[string]any{"command": readCommand}), "copilot") != c.allowed {
			t.Errorf("%+v is not so", c)
		}
	}
}

func TestASandboxDoesNotPassForCopilot(t *testing.T) {
	for program, known := range map[string]bool{"/opt/copilot": true, "/opt/copilot (deleted)": true, "/usr/bin/bwrap": false, "": false} {
		if got := argumentsOfCopilot(proc.Launch{Program: program, Arguments: []string{program}}); (got != nil) != known {
			t.Errorf("%s gave %q", program, got)
		}
	}
}

func TestTheHookAllowsOnlyALiteralCall(t *testing.T) {
	literal := request("bash", map[string]any{"command": readCommand})
	if !allows(t, literal, "copilot") {
		t.Error("a literal call was not allowed")
	}
	if allows(t, literal) {
		t.Error("it was allowed though Copilot's arguments are unknown")
	}
	for _, refused := range []string{
		request("bash", map[string]any{"command": readCommand + "; ls"}),
		request("bash", map[string]any{"command": "ls"}),
		request("bash", map[string]any{"Command": readCommand}),
		request("bash", map[string]any{"command": readCommand, "requestSandboxBypass": true}),
		request("edit", map[string]any{"command": readCommand}),
		literal[:len(literal)-1],
	} {
		if allows(t, refused, "copilot") {
			t.Errorf("allowed %s", refused)
		}
	}
}

func TestTheHookLeavesToCopilotWhatADenyRuleMayCover(t *testing.T) {
	literal := request("bash", map[string]any{"command": readCommand})
	for arguments, want := range map[string]bool{ // with | between them
		"--deny-tool|shell":                                   false,
		"--deny-tool=shell":                                   false,
		"--deny-tool|shell()":                                 false,
		"--deny-tool|write|shell|--banner":                    false,
		"--deny-tool|write, shell":                            false,
		"--deny-tool|write|--deny-tool=shell(rm),shell":       false,
		"--deny-tool|shell(/home/ann/bin/probe)":              false,
		"--deny-tool=shell(/home/ann/bin/probe relay read:*)": false,
		"--deny-tool|shell(/home/ann (2)/bin/probe)":          false,
		"--deny-tool|shell(/home/*)":                          false,
		"--deny-tool|shell(git push)|shell(rm:*)|write":       true,
		"--deny-tool|shellcheck|Mine(shell)":                  true,
		"--deny-tool|write|--allow-tool|shell":                true,
		"--deny-tool|--name=shell":                            true,
	} {
		if got := allows(t, literal, strings.Split("copilot|"+arguments, "|")...); got != want {
			t.Errorf("with %s, allowed is %v", arguments, got)
		}
	}
}

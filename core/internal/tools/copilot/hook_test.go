package copilot

import (
	"encoding/json"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
)

var readCommand = spell.Speller{Probe: "/home/ann/bin/probe", Socket: "/home/ann/relay.sock"}.Read("1a2b")

func request(toolName string, input map[string]any) string {
	text, _ := json.Marshal(map[string]any{"toolName": toolName, "toolInput": input})
	return string(text)
}

func allows(request string, copilotArguments ...string) bool {
	var output strings.Builder
	answer(tool.HookRun{
		Host: host.Host{Env: []string{"HOME=/home/ann"}}, Args: []string{"~/bin/probe", "~/relay.sock"},
		Stdin: strings.NewReader(request), Stdout: &output,
	}, copilotArguments)
	return output.String() == allow
}

func TestTheHookAllowsOnlyALiteralCall(t *testing.T) {
	literal := request("bash", map[string]any{"command": readCommand})
	if !allows(literal, "copilot") {
		t.Error("a literal call was not allowed")
	}
	if allows(literal) {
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
		if allows(refused, "copilot") {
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
		if got := allows(literal, strings.Split("copilot|"+arguments, "|")...); got != want {
			t.Errorf("with %s, allowed is %v", arguments, got)
		}
	}
}

//go:build e2e

package e2e

import (
	"maps"

	"agentrelay.invalid/relay/core/verify/model"
)

var openCodeTrials = []askingTool{
	{id: "opencode", version: openCodeVersion, shells: bothShells, prepare: askingOpenCode(askForAll), turnHookOff: withVariable("OPENCODE_PURE=1")},
	{id: "opencode", version: openCode2Version, shells: bothShells, prepare: askingOpenCode(askForAll), turnHookOff: removeOpenCode2Plugin},
	{id: "kilo", version: kiloVersion, shells: []string{"bash"}, prepare: askingOpenCode(nil), turnHookOff: withVariable("KILO_PURE=1")}, // it asks as it comes
}

func withVariable(setting string) func(*office) {
	return func(o *office) { o.extraEnv = append(o.extraEnv, setting) }
}

func removeOpenCode2Plugin(o *office) {
	o.write(".config/opencode/opencode.json", `{"plugins": ["-agent-relay"]}`)
}

var askForAll = map[string]any{"permission": map[string]string{"bash": "ask"}}

func askingOpenCode(settings map[string]any) func(*office, string, string, model.Script) func() {
	return func(o *office, version, shell string, script model.Script) func() {
		all := map[string]any{"experimental": map[string]bool{"continue_loop_on_deny": true}}
		maps.Copy(all, settings)
		openCode := o.setUpOpenCode(version, script, all)
		args := []string{"run", "go"}
		if version == openCode2Version {
			args = append(args, "--standalone")
		}
		return func() { o.runHeadless(append(openCode.env, "SHELL="+shell), openCode.program, args...) }
	}
}

//go:build e2e

package e2e

var copilotTrials = []askingTool{
	{
		id: "copilot", version: copilotVersion, prepare: askingCopilot,
		shells:      []string{"bash"}, // it always runs bash
		turnHookOff: func(o *office) { o.write(".copilot/settings.json", `{"disableAllHooks": true}`) },
	},
}

//go:build e2e

package e2e

var copilotTrials = []askingTool{
	{id: "copilot", version: copilotVersion, shells: []string{"bash"}, prepare: askingCopilot}, // it always runs bash
}

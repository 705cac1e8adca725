package kilo

import (
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/opencode"
	"agentrelay.invalid/relay/core/tools/tool"
)

// check names the settings that keep the plugin from loading, or stop relay's commands.
func check(env tool.Env, want tool.Want, folder string, _ tool.Report) []problem.Finding {
	setup := opencode.Checker{
		Names: names, Title: "Kilo", Host: env.Host, Folder: folder, Speller: want.Choices.Speller(),
		ReadOnlyAgents: []string{"ask", "plan"}, Sandbox: sandboxSetting,
	}
	return append(tool.RulesWithheld(setup.Title, setup.Speller), setup.CheckVersion1()...)
}

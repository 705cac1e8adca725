package claude

import (
	"maps"
	"slices"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// projectSettings returns, by path, the project's files that Claude Code reads besides a login's own.
func (c *Checker) projectSettings(settingsPath string) map[string]map[string]any {
	files := map[string]map[string]any{}
	for _, layer := range c.shared.only(tool.Project) {
		if layer.Err == nil && !isFrom(layer, settingsPath) {
			files[layer.Path], _ = edit.Parse([]byte(layer.Raw)) // it has been parsed once
		}
	}
	return files
}

// untried returns the settings that can change what runs, and that the proof cannot carry over.
func (c *Checker) untried(settingsPath string, userSettings []byte) (limits problem.Findings) {
	all, _ := c.layersOf(settingsPath, userSettings)
	if mode := all.strongest("permissions.defaultMode"); mode.Exists() && mode.Str != "default" && mode.Str != "manual" {
		limits.Untried(mode.Path, `"permissions.defaultMode" was not carried over: the commands were tried in manual mode.`)
	}
	if sandbox := all.strongest("sandbox.enabled"); sandbox.IsTrue() {
		limits.Untried(sandbox.Path, "The sandbox was not tried against a socket, since the stand-in probe opens none.")
	}
	// The proof runs only this machine's reply hook.
	isTried := func(command string) bool { return command == c.replyHook() }
	for _, layer := range slices.Backward(all.only(tool.User, tool.Project)) {
		if hasShellHook(layer, isTried, beforeTool, beforePrompt) {
			limits.Untried(layer.Path, "Your PreToolUse and PermissionRequest hooks were not run, and may allow or stop a command.")
		}
		for _, name := range []string{"CLAUDE_CODE_SHELL", "CLAUDE_CODE_SHELL_PREFIX"} {
			if isSet(layer.Get("env." + name)) {
				limits.Untried(layer.Path, `"env.`+name+`" was not carried over, and changes how commands are run.`)
			}
		}
		if plugins, _ := layer.Get("enabledPlugins").Value().(map[string]any); slices.Contains(slices.Collect(maps.Values(plugins)), true) {
			limits.Untried(layer.Path, "Your plugins were not loaded, and their hooks may allow or stop a command.")
		}
	}
	for _, layer := range slices.Backward(all.only(tool.Managed)) {
		if file := (layers{layer}); file.covers(allow, c.cases...) || file.stops(c.cases...) {
			limits.Untried(layer.Path, "A managed rule matches a probe command, and was tried only against the scratch folder's paths.")
		}
	}
	return limits
}

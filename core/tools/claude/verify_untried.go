package claude

import (
	"maps"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/problem"
)

// ProjectSettings returns, by path, the project's files that Claude Code reads besides a login's own.
func (c *Checker) ProjectSettings(settingsPath string) map[string]map[string]any {
	files := map[string]map[string]any{}
	for _, s := range c.shared.only(project) {
		if s.err == nil && !s.isFile(settingsPath) {
			files[s.path] = s.values
		}
	}
	return files
}

// Untried returns the settings that can change what runs, and that the proof cannot carry over.
func (c *Checker) Untried(settingsPath string, userSettings []byte) (limits problem.Findings) {
	sources, _ := c.stack(settingsPath, userSettings)
	if s, mode := sources.decide("permissions.defaultMode"); mode != nil && mode != "default" && mode != "manual" {
		limits.Untried(s.path, `"permissions.defaultMode" was not carried over: the commands were tried in manual mode.`)
	}
	if s, on := sources.isOn("sandbox.enabled"); on {
		limits.Untried(s.path, "The sandbox was not tried against a socket, since the stand-in probe opens none.")
	}
	for _, s := range sources.only(user, project) {
		if c.hasOwnPermissionHook(s) {
			limits.Untried(s.path, "Your PreToolUse and PermissionRequest hooks were not run, and may allow or stop a command.")
		}
		for _, name := range []string{"CLAUDE_CODE_SHELL", "CLAUDE_CODE_SHELL_PREFIX"} {
			if s.get("env."+name) != nil {
				limits.Untried(s.path, `"env.`+name+`" was not carried over, and changes how commands are run.`)
			}
		}
		if plugins, _ := s.get("enabledPlugins").(map[string]any); slices.Contains(slices.Collect(maps.Values(plugins)), true) {
			limits.Untried(s.path, "Your plugins were not loaded, and their hooks may allow or stop a command.")
		}
	}
	for _, s := range sources.only(managed) {
		if file := (stack{s}); file.covers(allow, c.cases...) || file.stops(c.cases...) {
			limits.Untried(s.path, "A managed rule matches a probe command, and was tried only against the scratch folder's paths.")
		}
	}
	return limits
}

// hasOwnPermissionHook reports whether a hook that is not ours may have a say in a shell command.
func (c *Checker) hasOwnPermissionHook(s source) bool {
	return slices.ContainsFunc(slices.Concat(s.hooks("PreToolUse"), s.hooks("PermissionRequest")), func(h hook) bool {
		return !namesOtherTools(h.matcher) && h.command != c.replyHook()
	})
}

// namesOtherTools reports whether a matcher is a plain list of names without Bash, such as Edit|Write.
func namesOtherTools(matcher string) bool {
	const plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_|"
	return matcher != "" && strings.Trim(matcher, plain) == "" && !strings.Contains(matcher, "Bash")
}

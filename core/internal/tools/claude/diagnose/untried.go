package diagnose

import (
	"maps"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

// ProjectFiles lists the project's settings files that Claude Code reads besides a login's own.
func (c *Checker) ProjectFiles(settingsPath string) []string {
	var paths []string
	for _, s := range stack(c.shared).only(project) {
		if s.err == nil && !s.isFile(settingsPath) {
			paths = append(paths, s.path)
		}
	}
	return paths
}

// Untried returns the settings that can change what runs, and that the proof cannot carry over.
func (c *Checker) Untried(settingsPath string, userSettings []byte) []finding.Finding {
	sources, _ := c.stack(settingsPath, userSettings)
	var untried []finding.Finding
	add := func(s source, cause string) { untried = append(untried, finding.Finding{Path: s.path, Cause: cause}) }

	if s, mode := sources.decide("permissions.defaultMode"); mode != nil && mode != "default" && mode != "manual" {
		add(s, `"permissions.defaultMode" was not carried over: the commands were tried in manual mode.`)
	}
	if s, on := sources.isOn("sandbox.enabled"); on {
		add(s, "The sandbox was not tried against a socket, since the stand-in probe opens none.")
	}
	for _, s := range sources.only(user, project) {
		if c.hasOwnPermissionHook(s) {
			add(s, "Your PreToolUse and PermissionRequest hooks were not run, and may allow or stop a command.")
		}
		for _, name := range []string{"CLAUDE_CODE_SHELL", "CLAUDE_CODE_SHELL_PREFIX"} {
			if s.get("env."+name) != nil {
				add(s, `"env.`+name+`" was not carried over, and changes how commands are run.`)
			}
		}
		if plugins, _ := s.get("enabledPlugins").(map[string]any); slices.Contains(slices.Collect(maps.Values(plugins)), true) {
			add(s, "Your plugins were not loaded, and their hooks may allow or stop a command.")
		}
	}
	for _, s := range sources.only(managed) {
		if len(s.rules.allow)+len(s.rules.ask)+len(s.rules.deny) > 0 {
			add(s, "A managed rule matches a probe command, and was tried only against the scratch folder's paths.")
		}
	}
	return untried
}

// hasOwnPermissionHook reports whether a hook that is not ours may have a say in a shell command.
func (c *Checker) hasOwnPermissionHook(s source) bool {
	return slices.ContainsFunc(slices.Concat(s.hooks("PreToolUse"), s.hooks("PermissionRequest")), func(h hook) bool {
		return !namesOtherTools(h.matcher) && h.command != c.speller.PermissionHook(settings.VerbReplyHook)
	})
}

// namesOtherTools reports whether a matcher is a plain list of names without Bash, such as Edit|Write.
func namesOtherTools(matcher string) bool {
	const plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_|"
	return matcher != "" && strings.Trim(matcher, plain) == "" && !strings.Contains(matcher, "Bash")
}

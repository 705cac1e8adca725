package copilot

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// untried returns what the proof leaves out that could change a row.
func untried(h host.Host, probe, folder string) (limits problem.Findings) {
	project := filepath.Join(projectOf(h), ".github")
	for _, path := range slices.Concat(settingsPaths(h, folder), hookFilesIn(filepath.Join(folder, "hooks")), hookFilesIn(filepath.Join(project, "hooks"))) {
		if keys := untriedKeys(settingsIn(path)); len(keys) > 0 && path != filepath.Join(folder, hooksFile.Name) {
			limits.Untried(path, "The proof left out "+strings.Join(keys, ", ")+".")
		}
	}
	for _, dir := range []string{filepath.Join(folder, "installed-plugins"), filepath.Join(folder, "extensions"), filepath.Join(project, "extensions")} {
		for _, path := range disk.List(dir) {
			if disk.IsFolder(path) && path != filepath.Dir(filepath.Join(folder, extension.Name)) {
				limits.Untried(path, "This was not loaded, and may have a hook that allows or stops a command.")
			}
		}
	}
	approvals := filepath.Join(folder, "permissions-config.json")
	if strings.Contains(settingsIn(approvals).Raw, probe) {
		limits.Untried(approvals, "You have approved relay's program for good, so more of its commands may run.")
	}
	if h.Getenv(allowAllVariable) != "" {
		limits.Untried("", "The proof left out "+allowAllVariable+".")
	}
	return limits
}

// untriedKeys returns the keys of a settings or hooks file that may allow or stop a command.
func untriedKeys(settings gjson.Result) (keys []string) {
	for _, event := range settings.Get("hooks.@keys").Array() {
		if slices.Contains([]string{"pretooluse", "permissionrequest"}, strings.ToLower(event.String())) {
			keys = append(keys, "hooks."+event.String())
		}
	}
	for _, key := range []string{"disableAllHooks", "disabledHooks", "sandbox.enabled", "defaultPermissionMode", "enabledPlugins"} {
		if changesNothing := []string{"", "false", "[]", "{}", `"manual"`}; !slices.Contains(changesNothing, settings.Get(key).Raw) {
			keys = append(keys, key)
		}
	}
	return keys
}

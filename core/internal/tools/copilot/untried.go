package copilot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/checkout"
	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/proof"
)

// untried returns what the proof leaves out that could change a row.
func untried(h host.Host, probe, folder string) (limits finding.List) {
	project := filepath.Join(cmp.Or(checkout.Root(h.WorkDir), h.WorkDir), ".github")
	paths := []string{
		filepath.Join(folder, settingsName),
		filepath.Join(project, "copilot", settingsName),
		filepath.Join(project, "copilot", "settings.local.json"),
	}
	for _, hooks := range []string{filepath.Join(folder, "hooks"), filepath.Join(project, "hooks")} {
		for _, path := range disk.List(hooks) {
			if filepath.Ext(path) == ".json" && path != filepath.Join(folder, hooksFile.Name) {
				paths = append(paths, path)
			}
		}
	}
	for _, path := range paths {
		if keys := untriedKeys(proof.ReadSettings(path)); len(keys) > 0 {
			limits.Untried(path, "The proof left out "+strings.Join(keys, ", ")+".")
		}
	}
	approvals := filepath.Join(folder, "permissions-config.json")
	if strings.Contains(proof.ReadSettings(approvals).Raw, probe) {
		limits.Untried(approvals, "You have approved relay's program for good, so more of its commands may run.")
	}
	if h.Getenv("COPILOT_ALLOW_ALL") != "" {
		limits.Untried("", "The proof left out COPILOT_ALLOW_ALL.")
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

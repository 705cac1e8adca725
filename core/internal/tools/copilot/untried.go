package copilot

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/checkout"
	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/tool"
)

// untried returns what the proof leaves out that could change a row.
func untried(env tool.Env, folder string) (limits []finding.Finding) {
	project := filepath.Join(cmp.Or(checkout.Root(env.Host.WorkDir), env.Host.WorkDir), ".github")
	paths := []string{
		filepath.Join(folder, settingsName),
		filepath.Join(project, "copilot", settingsName),
		filepath.Join(project, "copilot", "settings.local.json"),
	}
	for _, hooks := range []string{filepath.Join(folder, "hooks"), filepath.Join(project, "hooks")} {
		for _, name := range disk.List(hooks) {
			if path := filepath.Join(hooks, name); filepath.Ext(name) == ".json" && path != filepath.Join(folder, hooksFile.Name) {
				paths = append(paths, path)
			}
		}
	}
	for _, path := range paths {
		if keys := untriedKeys(read(path)); len(keys) > 0 {
			limits = append(limits, finding.Finding{Path: path, Cause: "The proof left out " + strings.Join(keys, ", ") + "."})
		}
	}
	approvals := filepath.Join(folder, "permissions-config.json")
	if bytes.Contains(read(approvals), []byte(env.Recorded.Speller().Probe)) {
		limits = append(limits, finding.Finding{Path: approvals, Cause: "You have approved relay's program for good, so more of its commands may run."})
	}
	if env.Host.Getenv("COPILOT_ALLOW_ALL") != "" {
		limits = append(limits, finding.Finding{Cause: "The proof left out COPILOT_ALLOW_ALL."})
	}
	return limits
}

// untriedKeys returns the keys of a settings or hooks file that may allow or stop a command.
func untriedKeys(text []byte) (keys []string) {
	for _, event := range gjson.GetBytes(text, "hooks.@keys").Array() {
		if slices.Contains([]string{"pretooluse", "permissionrequest"}, strings.ToLower(event.String())) {
			keys = append(keys, "hooks."+event.String())
		}
	}
	for _, key := range []string{"disableAllHooks", "disabledHooks", "sandbox.enabled", "defaultPermissionMode", "enabledPlugins"} {
		if changesNothing := []string{"", "false", "[]", "{}", `"manual"`}; !slices.Contains(changesNothing, gjson.GetBytes(text, key).Raw) {
			keys = append(keys, key)
		}
	}
	return keys
}

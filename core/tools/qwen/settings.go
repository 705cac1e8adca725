package qwen

import (
	"cmp"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

const maxFileSize = 8 << 20

// settingsFormat is the JSON that Qwen Code reads.
var settingsFormat = tool.SettingsFormat{Dialect: edit.Dialect{Comments: true, OnlyUTF8: true}, MaxSize: maxFileSize, MendHint: "Mend the file."}

// The lists of rules, which add up over all files.
const (
	allowRules       = "permissions.allow"
	askRules         = "permissions.ask"
	denyRules        = "permissions.deny"
	legacyAllowRules = "tools.allowed"
	legacyDenyRules  = "tools.exclude"
)

// readSettings reads what a session in the host's working folder would.
func readSettings(h host.Host, folder string) tool.Layers {
	system := cmp.Or(h.PathFrom("QWEN_CODE_SYSTEM_SETTINGS_PATH"), filepath.Join(h.SystemFolder("qwen-code", "QwenCode"), "settings.json"))
	defaults := cmp.Or(h.PathFrom("QWEN_CODE_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json"))
	var project tool.Layers
	if !disk.SameFile(h.WorkDir, h.Home()) {
		project = settingsFormat.ReadLayers(tool.Project, filepath.Join(h.WorkDir, ".qwen", "settings.json"))
	}
	return withCurrentNames(slices.Concat(
		settingsFormat.ReadLayers(tool.SystemDefaults, defaults),
		settingsFormat.ReadLayers(tool.User, filepath.Join(folder, "settings.json")),
		project,
		settingsFormat.ReadLayers(tool.Managed, system),
	))
}

// withoutProject is for the settings that a project has no say in, or has one only if it is trusted.
func withoutProject(all tool.Layers) tool.Layers {
	return all.Only(tool.SystemDefaults, tool.User, tool.Managed)
}

// listIn returns the items of one layer's list.
func listIn(layer tool.Layer, key string) (texts []string) {
	for _, item := range layer.Get(key).Array() {
		texts = append(texts, item.Str)
	}
	return texts
}

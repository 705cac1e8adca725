package qwen

import (
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"agentrelay.invalid/relay/core/tools/tool"
)

// oldNames gives the former top-level name of each setting that relay reads and that had one.
var oldNames = map[string]string{
	legacyAllowRules:               "allowedTools",
	legacyDenyRules:                "excludeTools",
	"tools.core":                   "coreTools",
	"tools.approvalMode":           "approvalMode",
	"tools.sandbox":                "sandbox",
	"security.folderTrust.enabled": "folderTrust",
}

// oldValue returns a setting's value under its old name, if Qwen Code would take it. It does so in a
// file of no version or of version 1, and the old name then overrides the current one.
func oldValue(file tool.Layer, key string) (value gjson.Result, applies bool) {
	name, hadOne := oldNames[key]
	if version := file.Get("$version"); !hadOne || version.Type == gjson.Number && version.Num >= 2 {
		return value, false
	}
	value = file.Get(name)
	return value, value.Exists()
}

// withCurrentNames copies each setting that has its old name to its current one.
func withCurrentNames(all tool.Layers) tool.Layers {
	for i := range all {
		for key := range oldNames {
			if value, applies := oldValue(all[i], key); applies {
				if text, err := sjson.SetRaw(all[i].Raw, key, value.Raw); err == nil {
					all[i].Result = gjson.Parse(text)
				}
			}
		}
	}
	return all
}

// writtenName returns the name under which a file has a setting, so that the person can find it there.
func writtenName(all tool.Layers, path, key string) string {
	for _, file := range all {
		if _, applies := oldValue(file, key); applies && file.Path == path {
			return oldNames[key]
		}
	}
	return key
}

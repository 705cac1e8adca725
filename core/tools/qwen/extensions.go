package qwen

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/sys/disk"
)

// otherExtensionsHooking returns the files in which an extension besides ours names any of the events.
func otherExtensionsHooking(folder string, events ...string) (paths []string) {
	for _, installed := range disk.List(filepath.Join(folder, "extensions")) {
		if filepath.Base(installed) == extensionName {
			continue
		}
		for _, path := range hookFilesOf(installed) {
			text, _ := readJSON(path) // Qwen Code too skips what it cannot read
			if slices.ContainsFunc(events, func(event string) bool { return strings.Contains(string(text), event) }) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// hookFilesOf returns an extension's manifest, and the file that has its hooks if the manifest does not.
func hookFilesOf(installed string) []string {
	root := installed
	if origin, _ := readJSON(filepath.Join(installed, ".qwen-extension-install.json")); gjson.GetBytes(origin, "type").Str == "link" {
		root = gjson.GetBytes(origin, "source").Str
	}
	manifest := filepath.Join(root, filepath.Base(manifestName))
	text, _ := readJSON(manifest)
	hooks := cmp.Or(gjson.GetBytes(text, "hooks").Str, "hooks/hooks.json")
	if !filepath.IsAbs(hooks) {
		hooks = filepath.Join(root, hooks)
	}
	return []string{manifest, hooks}
}

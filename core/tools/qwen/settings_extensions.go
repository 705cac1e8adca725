package qwen

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/disk"
)

// otherExtensionsHooking returns the files in which an extension besides ours names any of the events.
func otherExtensionsHooking(folder string, events ...string) (paths []string) {
	for _, installed := range disk.List(filepath.Join(folder, "extensions")) {
		if filepath.Base(installed) == extensionName {
			continue
		}
		for _, path := range hookFilesOf(installed) {
			text := settingsFormat.Read(path).Raw // Qwen Code too skips what it cannot read
			if slices.ContainsFunc(events, func(event string) bool { return strings.Contains(text, event) }) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// hookFilesOf returns an extension's manifest, and the file that has its hooks if the manifest does not.
func hookFilesOf(installed string) []string {
	root := installed
	if origin := settingsFormat.Read(filepath.Join(installed, ".qwen-extension-install.json")); origin.Get("type").Str == "link" {
		root = origin.Get("source").Str
	}
	manifest := filepath.Join(root, filepath.Base(manifestName))
	hooks := cmp.Or(settingsFormat.Read(manifest).Get("hooks").Str, "hooks/hooks.json")
	if !filepath.IsAbs(hooks) {
		hooks = filepath.Join(root, hooks)
	}
	return []string{manifest, hooks}
}

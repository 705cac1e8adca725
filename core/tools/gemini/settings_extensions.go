package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools/tool"
)

// installInfoFile is the file in which Gemini CLI notes where an extension came from.
const installInfoFile = ".gemini-extension-install.json"

// otherExtensions returns the folder of each enabled extension but ours.
func (c config) otherExtensions() (folders []string) {
	for _, folder := range disk.List(filepath.Join(c.folder, "extensions")) {
		if installed := tool.LenientJSON.Read(filepath.Join(folder, installInfoFile)); installed.Get("type").Str == "link" {
			folder = installed.Get("source").Str
		}
		name := tool.LenientJSON.Read(filepath.Join(folder, manifestName)).Get("name").Str
		if disk.IsFolder(folder) && name != extensionName && c.isEnabled(name) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func (c config) enablementFile() string {
	return filepath.Join(c.folder, "extensions", "extension-enablement.json")
}

// overrides returns the folders in which an extension was enabled or, after a !, disabled.
func (c config) overrides(name string) (folders []string) {
	for _, folder := range tool.LenientJSON.Read(c.enablementFile()).Map()[name].Get("overrides").Array() {
		folders = append(folders, folder.Str)
	}
	return folders
}

// isEnabled goes by the flag, or else by the last override that covers the working folder.
func (c config) isEnabled(name string) bool {
	if only := c.flagItems("-e", "--extensions"); len(only) > 0 {
		return slices.ContainsFunc(only, func(listed string) bool { return strings.EqualFold(listed, name) })
	}
	enabled := true
	for _, override := range c.overrides(name) {
		override, disables := strings.CutPrefix(override, "!")
		folder, withSubfolders := strings.CutSuffix(override, "*")
		if here := c.host.WorkDir + "/"; here == folder || withSubfolders && strings.HasPrefix(here, folder) {
			enabled = !disables
		}
	}
	return enabled
}

package gemini

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/verify"
)

// installRecord is the file in which Gemini CLI notes where an extension came from.
const installRecord = ".gemini-extension-install.json"

// config is what a Gemini CLI that starts in the host's working folder goes by.
type config struct {
	host      host.Host
	folder    string
	settings  settings
	arguments []string // its command line, if it is running
}

func configOf(h host.Host, folder string) config {
	return config{host: h, folder: folder, settings: settingsFilesOf(h, folder).read()}
}

// runningConfig is the config of the Gemini CLI that started this hook or command.
func runningConfig(h host.Host) config {
	c := configOf(h, folderOf(h))
	c.arguments = proc.Starter(os.Getpid()).Arguments()
	return c
}

// flagValues returns the items of a flag that may be repeated, and takes a list with commas.
func (c config) flagValues(names ...string) (items []string) {
	for i, argument := range c.arguments {
		name, value, joined := strings.Cut(argument, "=")
		if !slices.Contains(names, name) {
			continue
		}
		if !joined && i+1 < len(c.arguments) {
			value = c.arguments[i+1]
		}
		for item := range strings.SplitSeq(value, ",") {
			items = append(items, strings.TrimSpace(item))
		}
	}
	return items
}

// policyPaths returns the files and folders that a setting and its flag name.
func (c config) policyPaths(key, flag string) []string {
	paths := c.flagValues(flag)
	if len(paths) == 0 {
		for _, path := range c.settings.union(key) {
			paths = append(paths, path.Str)
		}
	}
	for i, path := range paths {
		paths[i] = c.host.Abs(path)
	}
	return paths
}

// otherExtensions returns the folder of each enabled extension but ours.
func (c config) otherExtensions() (folders []string) {
	for _, folder := range disk.List(filepath.Join(c.folder, "extensions")) {
		if installed := verify.ReadSettings(filepath.Join(folder, installRecord)); installed.Get("type").Str == "link" {
			folder = installed.Get("source").Str
		}
		name := verify.ReadSettings(filepath.Join(folder, manifestName)).Get("name").Str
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
	for _, folder := range verify.ReadSettings(c.enablementFile()).Map()[name].Get("overrides").Array() {
		folders = append(folders, folder.Str)
	}
	return folders
}

// isEnabled goes by the flag, or else by the last override that covers the working folder.
func (c config) isEnabled(name string) bool {
	if only := c.flagValues("-e", "--extensions"); len(only) > 0 {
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

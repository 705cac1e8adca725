package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// settingsFiles are the paths that Gemini CLI reads its settings from, weakest first.
type settingsFiles struct{ defaults, user, project, system string }

// settingsFilesOf leaves the project's empty where there is none, or it is the person's own file.
func settingsFilesOf(h host.Host, folder string) settingsFiles {
	own := settingsFiles{user: filepath.Join(folder, "settings.json")}
	own.system = cmp.Or(h.PathFrom("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(systemFolder(h), "settings.json"))
	own.defaults = cmp.Or(h.PathFrom("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(own.system), "system-defaults.json"))
	if project := filepath.Join(h.WorkDir, ".gemini"); h.WorkDir != "" && !disk.SameFile(project, folder) {
		own.project = filepath.Join(project, "settings.json")
	}
	return own
}

func systemFolder(h host.Host) string { return h.SystemFolder("gemini-cli", "GeminiCli") }

// read leaves out the files that are absent. One that cannot be read sets nothing.
func (f settingsFiles) read() tool.Layers {
	return slices.Concat(
		tool.LenientJSON.ReadLayers(tool.SystemDefaults, f.defaults),
		tool.LenientJSON.ReadLayers(tool.User, f.user),
		tool.LenientJSON.ReadLayers(tool.Project, f.project),
		tool.LenientJSON.ReadLayers(tool.Managed, f.system),
	)
}

// config is the settings and flags of a Gemini CLI that starts in the host's working folder.
type config struct {
	host      host.Host
	folder    string
	settings  tool.Layers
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

// flagItems returns the items of a flag that may be repeated, and takes a list with commas.
func (c config) flagItems(names ...string) (items []string) {
	for _, flag := range tool.ParseFlags(c.arguments).Named(names...) {
		for item := range strings.SplitSeq(flag.OneValue(), ",") {
			items = append(items, strings.TrimSpace(item))
		}
	}
	return items
}

// policyPaths returns the files and folders that a setting and its flag name.
func (c config) policyPaths(key, flag string) []string {
	paths := c.flagItems(flag)
	if len(paths) == 0 {
		for _, path := range c.settings.Union(key) {
			paths = append(paths, path.Str)
		}
	}
	for i, path := range paths {
		paths[i] = c.host.Abs(path)
	}
	return paths
}

package copilot

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

const settingsName = "settings.json"

// settingsFormat is the JSON that Copilot reads, in its settings and hooks files.
var settingsFormat = tool.SettingsFormat{
	Dialect: edit.Dialect{Comments: true, TrailingCommas: true, OnlyUTF8: true}, MaxSize: ownfile.MaxSize,
}

// settingsIn returns what a file sets, which is nothing if Copilot cannot read it either.
func settingsIn(path string) gjson.Result {
	return settingsFormat.Read(path).Result
}

func projectOf(h host.Host) string { return cmp.Or(git.Root(h.WorkDir), h.WorkDir) }

// settingsPaths returns the files that a session in the host's working folder reads, weakest
// first. Two are those that Claude Code keeps in a project.
func settingsPaths(h host.Host, folder string) []string {
	paths := []string{filepath.Join(folder, settingsName)}
	project := projectOf(h)
	for _, dir := range []string{".claude", ".github/copilot"} {
		if dir != ".claude" || !disk.SameFile(project, h.Home()) {
			paths = append(paths, filepath.Join(project, dir, settingsName), filepath.Join(project, dir, "settings.local.json"))
		}
	}
	return paths
}

// managedPath returns the file that holds an organization's settings for this machine.
func managedPath(h host.Host) string {
	return filepath.Join(h.SystemFolder("github-copilot", "GitHubCopilot"), "managed-settings.json")
}

// sandboxedBy returns the file that turns the sandbox on, if one does. A project's cannot.
func sandboxedBy(h host.Host, folder string) (path string) {
	for _, path := range []string{managedPath(h), filepath.Join(folder, settingsName)} {
		if settingsIn(path).Get("sandbox.enabled").Bool() {
			return path
		}
	}
	return ""
}

// hookFilesIn returns the files in a hooks folder, at any depth.
func hookFilesIn(dir string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error { // Copilot too skips what it cannot list
		if filepath.Ext(name) == ".json" {
			paths = append(paths, filepath.Join(dir, name))
		}
		return nil
	})
	return paths
}

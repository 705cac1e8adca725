package copilot

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/verify"
)

const settingsName = "settings.json"

// dialect is the JSON that Copilot reads.
var dialect = edit.Dialect{Comments: true, TrailingCommas: true, OnlyUTF8: true}

// folderOf returns the folder that a Copilot started in this environment would use.
func folderOf(h host.Host) string {
	return cmp.Or(h.PathFrom("COPILOT_HOME"), filepath.Join(h.Home(), ".copilot"))
}

// readJSON reads a settings or hooks file. With an error, the result sets nothing.
func readJSON(path string) (gjson.Result, error) {
	data, err := disk.ReadFile(path, ownfile.MaxSize)
	if err != nil {
		return gjson.Result{}, err
	}
	text, err := dialect.Decode(path, data, "Mend the file.")
	return gjson.ParseBytes(verify.Canonical(text)), err
}

// settingsIn returns what a file sets, which is nothing if Copilot cannot read it either.
func settingsIn(path string) gjson.Result {
	settings, _ := readJSON(path)
	return settings
}

func projectOf(h host.Host) string { return cmp.Or(git.Root(h.WorkDir), h.WorkDir) }

// settingsPaths returns the files that a session in the host's working folder reads, with the one
// that wins last. Two are those that Claude Code keeps in a project.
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

// hookFilesIn returns those in a hooks folder, at any depth.
func hookFilesIn(dir string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error { // Copilot too skips what it cannot list
		if filepath.Ext(name) == ".json" {
			paths = append(paths, filepath.Join(dir, name))
		}
		return nil
	})
	return paths
}

// earlierHook returns a file of the person's whose permissionRequest hook ours would overrule, or
// the hooks folder if that cannot be told. Of several answers the last decides, except that a
// policy hook's deny is final. Copilot starts with the files directly in this folder, from the last
// name to the first. Its subfolders, settings, projects and plugins all come later.
func earlierHook(folder string) (path string) {
	ours := filepath.Join(folder, hooksFile.Name)
	entries, err := os.ReadDir(filepath.Dir(ours))
	if err != nil {
		return filepath.Dir(ours)
	}
	for _, entry := range entries {
		path := filepath.Join(filepath.Dir(ours), entry.Name())
		if path <= ours || filepath.Ext(path) != ".json" {
			continue
		}
		if hooks, err := readJSON(path); err != nil || strings.Contains(strings.ToLower(hooks.Raw), `"permissionrequest"`) {
			return path
		}
	}
	return ""
}

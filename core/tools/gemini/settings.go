package gemini

import (
	"cmp"
	"path/filepath"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/verify"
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

// setting is a value, with the file that gives it.
type setting struct {
	gjson.Result
	file string
}

// settings holds the content of each file, weakest first.
type settings []setting

func (f settingsFiles) read() (all settings) {
	for _, path := range []string{f.defaults, f.user, f.project, f.system} {
		all = append(all, setting{verify.ReadSettings(path), path})
	}
	return all
}

// strongest returns the value that decides a key.
func (s settings) strongest(key string) (found setting) {
	for _, layer := range s {
		if value := layer.Get(key); value.Exists() {
			found = setting{value, layer.file}
		}
	}
	return found
}

// union returns the items of a list that Gemini CLI adds up over its files.
func (s settings) union(key string) (items []setting) {
	for _, layer := range s {
		for _, item := range layer.Get(key).Array() {
			items = append(items, setting{item, layer.file})
		}
	}
	return items
}

package qwen

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/verify"
)

const maxFileSize = 8 << 20

// dialect is the JSON that Qwen Code reads.
var dialect = edit.Dialect{Comments: true, OnlyUTF8: true}

// The lists of rules, which add up over all files.
const (
	allowRules       = "permissions.allow"
	askRules         = "permissions.ask"
	denyRules        = "permissions.deny"
	legacyAllowRules = "tools.allowed"
	legacyDenyRules  = "tools.exclude"
)

type scope int

const (
	systemDefaults scope = iota
	user
	project
	system
)

// settingsFile is one of the files that Qwen Code reads its settings from.
type settingsFile struct {
	path  string
	scope scope
	text  []byte
	err   error
}

// settings are the files that exist, with the one that wins last.
type settings []settingsFile

// loadSettings reads what a session in the host's working folder would.
func loadSettings(h host.Host, folder string) (all settings) {
	managed := h.SystemFolder("qwen-code", "QwenCode")
	systemPath := cmp.Or(h.PathFrom("QWEN_CODE_SYSTEM_SETTINGS_PATH"), filepath.Join(managed, "settings.json"))
	for at, path := range []string{
		systemDefaults: cmp.Or(h.PathFrom("QWEN_CODE_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(systemPath), "system-defaults.json")),
		user:           filepath.Join(folder, "settings.json"),
		project:        filepath.Join(h.WorkDir, ".qwen", "settings.json"),
		system:         systemPath,
	} {
		if scope(at) == project && disk.SameFile(h.WorkDir, h.Home()) {
			continue
		}
		if text, err := readJSON(path); !disk.IsAbsent(err) {
			all = append(all, settingsFile{path: path, scope: scope(at), text: text, err: err})
		}
	}
	return all
}

// readJSON reads a file that may have comments.
func readJSON(path string) ([]byte, error) {
	data, err := disk.ReadFile(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	text, err := dialect.Decode(path, data, "Mend the file.")
	return verify.Canonical(text), err
}

func (f settingsFile) list(key string) []string { return jsonfile.Texts(f.text, jsonfile.Rule, key) }

// setting returns a key's value in the file that wins, and that file's path.
func (all settings) setting(key string) (value gjson.Result, path string) {
	for _, file := range all {
		if found := gjson.GetBytes(file.text, key); found.Exists() {
			value, path = found, file.path
		}
	}
	return value, path
}

func (all settings) only(scopes ...scope) settings {
	return slices.DeleteFunc(slices.Clone(all), func(file settingsFile) bool { return !slices.Contains(scopes, file.scope) })
}

package record

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/edit"
)

// firstFiles has the first file of each tool in version 2, whose record did not name that file.
// This is history: it must not change when a tool's files do.
var firstFiles = map[string]string{
	"codex":   "rules/agent-relay.rules",
	"pi":      "extensions/agent-relay.js",
	"copilot": "extensions/agent-relay/extension.mjs",
	"kilo":    "plugins/agent-relay.js",
	"omp":     "extensions/agent-relay-omp.js",
	"qwen":    "extensions/agent-relay/qwen-extension.json",
	"gemini":  "extensions/agent-relay/gemini-extension.json",
}

// folderV2 is one of a tool's folders in version 2.
type folderV2 struct {
	Folder string              `json:"folder"`
	Texts  []string            `json:"texts"` // the SHA-256 digests of the first file
	Files  map[string][]string `json:"files"` // those of the other files, by name
	Suffix string              `json:"suffix"`
}

// folderV3 is one of a tool's folders in version 3.
type folderV3 struct {
	Path   string            `json:"path"`
	Files  map[string]fileV3 `json:"files,omitempty"`
	Suffix string            `json:"suffix,omitempty"`
}

type fileV3 struct {
	Digests []string `json:"sha256"`
}

// migrate brings a file that has just been read to the current layout, in memory only.
//
// Version 2 only added fields to version 1. In a tool's part it had the first folder at the top
// and the rest under "others". Version 3 lists them all under "folders".
func (f *settingsFile) migrate() error {
	if f.Version >= 3 {
		return nil
	}
	for id, firstFile := range firstFiles {
		part := f.Tools[id]
		var old struct {
			folderV2
			Others []folderV2 `json:"others"`
		}
		if err := part.Decode(&old); err != nil {
			return err
		}
		var folders []folderV3
		for _, folder := range slices.Insert(old.Others, 0, old.folderV2) {
			if folder.Folder != "" {
				folders = append(folders, folder.migrated(firstFile))
			}
		}
		for _, key := range []string{"folder", "texts", "files", "suffix", "others"} {
			delete(part, key)
		}
		if len(folders) > 0 {
			part["folders"] = json.RawMessage(edit.EncodeJSON(folders))
		}
	}
	return nil
}

func (old folderV2) migrated(firstFile string) folderV3 {
	folder := folderV3{Path: old.Folder, Files: map[string]fileV3{}, Suffix: old.Suffix}
	for name, digests := range old.Files {
		folder.Files[name] = fileV3{digests}
	}
	if len(old.Texts) > 0 {
		extension := path.Ext(firstFile) // only Codex had a suffix, in the name of its one file
		folder.Files[strings.TrimSuffix(firstFile, extension)+old.Suffix+extension] = fileV3{old.Texts}
	}
	return folder
}

package record

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

// Place is the home folder and relay's folder in which a record was saved. If either has been renamed
// or copied since, the paths in the record must be translated before they are used.
type Place struct {
	Home   string
	Folder host.Folder
}

// SavedAt returns where the record was saved, given where it is now. A record from version 1 does
// not say, so the answer is inferred from its paths. What they do not show is taken to be unchanged.
func (r Record) SavedAt(now Place) Place {
	if r.Place.Folder != "" {
		return r.Place
	}
	then := Place{Home: now.Home, Folder: r.formerFolder(now.Folder)}
	below, inHome := strings.CutPrefix(string(now.Folder), now.Home+"/")
	if !inHome {
		then.Home = cmp.Or(r.formerHome(now.Home), now.Home)
	} else if home, same := strings.CutSuffix(string(then.Folder), "/"+below); same && home != "" {
		then.Home = home
	}
	return then
}

// formerFolder returns the folder that a version 1 record's paths lie in.
func (r Record) formerFolder(now host.Folder) host.Folder {
	if slices.Contains(r.Folders, string(now)) {
		return now
	}
	var candidates []string
	if !r.Choices.ExternalProbe {
		for _, path := range []string{r.Choices.Probe, r.Choices.Socket} {
			candidates = append(candidates, filepath.Dir(filepath.Dir(path)))
		}
	}
	for _, folder := range append(candidates, r.Folders...) {
		if filepath.Base(folder) == filepath.Base(string(now)) {
			return host.Folder(folder)
		}
	}
	return now
}

// movedFrom returns the folder in which the record was saved, and whether that is another than the given one.
func (r Record) movedFrom(folder host.Folder) (host.Folder, bool) {
	then := cmp.Or(r.Place.Folder, r.formerFolder(folder))
	return then, then != folder && !disk.SameFile(string(then), string(folder))
}

// formerHome returns the other home that a version 1 record was saved for, or "". It is needed when
// relay's folder is outside the home, so that the folder's path shows nothing. The home has moved if
// its ~/.claude/settings.json names our probe, while the record has the ~/.claude of another home and
// not of this one.
func (r Record) formerHome(home string) string {
	const login, settings = "/.claude", "/.claude/settings.json"
	var files map[string]json.RawMessage
	_ = json.Unmarshal(r.member(claude, "claudeFiles", "{}"), &files) // an unreadable part is reported when the record is opened
	if files[home+login] != nil || disk.Search(home+settings, r.Choices.Probe, 1, MaxSize) == nil {
		return ""
	}
	for _, recorded := range slices.Sorted(maps.Keys(files)) {
		former, isDefault := strings.CutSuffix(recorded, login)
		if isDefault && (disk.SameFile(former, home) || !disk.SameFile(former+settings, home+settings)) {
			return former
		}
	}
	return ""
}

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

// Place is where a record was saved. Its paths mean nothing elsewhere until they are moved.
type Place struct {
	Home   string
	Folder host.Folder
}

// SavedAt returns where a record that is now at a place was saved. A record from version 1 does
// not say, but its paths show it. What they do not show is taken to be unchanged.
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

// movedFrom returns where the record's folder was, if that is not where it is.
func (r Record) movedFrom(folder host.Folder) (host.Folder, bool) {
	then := cmp.Or(r.Place.Folder, r.formerFolder(folder))
	return then, then != folder && !disk.SameFile(string(then), string(folder))
}

// formerHome returns the home that a version 1 record was saved for, or "", where relay's folder
// is outside the home and so cannot tell. The sign is that this home's default login names our
// probe, while the record knows the default login of another home and not of this one.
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

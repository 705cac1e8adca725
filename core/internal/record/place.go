package record

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
)

// Place is where a record was saved. Its paths mean nothing elsewhere until they are moved.
type Place struct {
	Home   string
	Folder host.Folder
}

// SavedAt returns where a record that is now at a place was saved. Version 1 does not say, but
// its paths show where relay's folder was. What cannot be told is taken to be unchanged.
func (r Record) SavedAt(now Place) Place {
	if r.Place.Folder != "" {
		return r.Place
	}
	if slices.Contains(r.Folders, string(now.Folder)) {
		return now
	}
	then := now
	for _, path := range []string{r.Choices.Socket, r.Choices.Probe} {
		folder := filepath.Dir(filepath.Dir(path))
		if filepath.Base(folder) == filepath.Base(string(now.Folder)) && !r.Choices.ExternalProbe {
			then.Folder = host.Folder(folder)
		}
	}
	for _, folder := range r.Folders {
		if filepath.Base(folder) == filepath.Base(string(now.Folder)) && then == now {
			then.Folder = host.Folder(folder)
		}
	}
	if below, inHome := strings.CutPrefix(string(now.Folder), now.Home); inHome {
		if home, same := strings.CutSuffix(string(then.Folder), below); same && home != "" {
			then.Home = home
		}
	}
	return then
}

// movedFrom returns where the record's folder was, if that is not where it is.
func (r Record) movedFrom(folder host.Folder) (host.Folder, bool) {
	then := r.SavedAt(Place{Folder: folder}).Folder
	return then, then != folder && !disk.SameFile(string(then), string(folder))
}

package tool

import (
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

// Env is all that a tool's methods are given to work from: the machine, the disk and the record.
type Env struct {
	Host       host.Host
	Folder     host.Folder    // relay's own folder, not the tool's
	View       *disk.View     // a plan reads files through it, so that applying can check that they are unchanged
	SetUp      bool           // setup has run before: core-settings.json could be read
	Recorded   record.Choices // the choices that the last run saved
	Proposed   record.Choices // the probe and socket that a setup would use now
	CopiedFrom string         // the home that this one is a copy of, until a run records the new place
	State      record.Part    // the tool's own part of the record
}

// EnvOf returns the Env of the tool with an id, for use outside a plan in a home that is set up.
func EnvOf(h host.Host, folder host.Folder, stored record.Record, id string) Env {
	if stored.Place.Home != "" { // spell the home's path as the rules do
		h = host.WithHome(h, stored.Place.Home)
	}
	return Env{Host: h, Folder: folder, View: &disk.View{}, SetUp: true, Recorded: stored.Choices, State: stored.Parts[id]}
}

// Speller returns the speller for commands that are written into a tool's files. Machines may share
// those files, so it writes ~/ for the home folder if the person chose portable paths.
func (e Env) Speller(choices record.Choices) grant.Speller {
	speller := choices.Speller()
	if choices.Portable() {
		speller.Home = e.Host.Home()
	}
	return speller
}

// Symlinked reports whether a path or a folder above it is a symlink, as with shared dotfiles.
// A symlink on the way to the home folder itself does not count.
func (e Env) Symlinked(path string) bool {
	target, err := e.View.Resolve(path)
	home, _ := e.View.Resolve(e.Host.Home())
	below, inHome := strings.CutPrefix(path, e.Host.Home()+"/")
	return err == nil && target != path && (!inHome || target != filepath.Join(home, below))
}

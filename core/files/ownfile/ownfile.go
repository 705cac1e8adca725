// Package ownfile writes, updates and removes a file that is all ours, in a tool's folder.
//
// Start with [File.Inspect], which works out whose file has that name now. [OnDisk.Connect] and
// [OnDisk.Disconnect] then plan to write or remove it. Only a text that setup wrote is ever replaced or removed.
package ownfile

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// MaxSize bounds what is read of any file that has our file's name. Someone else's bundled plugin can be large.
const MaxSize = 32 << 20

// File describes the file.
type File struct {
	Name   string // under the tool's folder, such as "rules/agent-relay.rules"
	Noun   string // what the person would call it, such as "rules file"
	Code   string // starts the codes of its findings
	Note   string // what the preview says that it is for
	Header string // how its text starts, in every release

	// Text returns its content. With portable paths the speller has a Home.
	Text func(grant.Speller) []byte
	// OnePerMachine marks a file whose format cannot spell a path with ~/. Machines that share the
	// folder then get a file each, which works because the tool loads every such file in the folder.
	OnePerMachine bool
	// AlwaysPortable marks a file that spells paths with ~/, whatever the person chose.
	AlwaysPortable bool
	// Diagnosed says that the tool's own checks tell whether the file still works after the person
	// has edited it, so that this package need not guess.
	Diagnosed bool
	// Companion marks a file that only helps the tool's first file, and that has a folder to itself.
	// It is reported and adopted with the first file, and its folder is removed with it.
	Companion bool
	// Optional marks a file without which the tool still works. If it is refused, the tool's other files go ahead.
	Optional bool

	// AsideSuffix lets setup move a Stranger's file to its name with this suffix, from where it comes
	// back when ours is removed. Without a suffix, such a file is refused.
	AsideSuffix string
	// OtherProductSign is a text in another product's file of the same name. That file is never
	// moved aside, nor taken for an edit of ours.
	OtherProductSign string
}

// State is what setup remembers of its files in one folder, by name.
type State map[string]Memory

// Memory is what setup remembers of one file.
type Memory struct {
	Digests  []string `json:"sha256,omitempty"`   // of each text that setup wrote there
	SetAside bool     `json:"setAside,omitempty"` // a stranger's file waits under the AsideSuffix
}

// IsEmpty reports whether there is nothing to remember.
func (m Memory) IsEmpty() bool { return len(m.Digests) == 0 && !m.SetAside }

// Extension describes a script that hands messages to the sessions of the tool with that title.
func Extension(name, title, header string, script func(assets.PluginConfig) []byte) File {
	return File{
		Name: name, Noun: "extension", Code: "extension", Header: header,
		Note: "the extension that hands messages to " + title + " sessions",
		Text: func(s grant.Speller) []byte {
			return script(assets.PluginConfig{Probe: s.Written(s.Probe), Socket: s.Written(s.Socket)})
		},
	}
}

// Author says who wrote the file that has our file's name.
type Author int

// The authors.
const (
	Nobody Author = iota // there is no file
	Setup                // a text that setup wrote
	Person               // ours, edited since
	// Unclaimed starts like ours, but no record says so. It is from this setup before its record
	// was lost, from another setup on this machine, or from another machine that shares the folder.
	Unclaimed
	Stranger // anyone else
)

// OnDisk is the file in one folder, as it is now.
type OnDisk struct {
	File
	Path   string
	State  disk.State
	Text   []byte // read through any symlink
	Author Author
	Memory Memory // what the record has
	Err    error  // why the file, or the one under the AsideSuffix, cannot be read

	OfOtherProduct bool // the Text has the OtherProductSign

	aside   disk.State // the file whose name has the AsideSuffix
	env     tool.Env
	tool    tool.Info
	folder  string
	speller grant.Speller
}

// Inspect reads the file in a folder, given what the record has for that folder.
func (f File) Inspect(env tool.Env, info tool.Info, choices record.Choices, folder string, recorded State) OnDisk {
	d := OnDisk{File: f, Path: filepath.Join(folder, f.Name), Memory: recorded[f.Name], env: env, tool: info, folder: folder, speller: choices.Speller()}
	d.State, d.Err = Load(env, d.Path)
	d.Text = d.State.Data
	if d.State.Kind == disk.Symlink {
		d.Text, _ = disk.ReadFile(d.Path, MaxSize) // a dangling symlink is a stranger's like any other
	}
	if f.AsideSuffix != "" {
		aside, err := Load(env, d.asidePath())
		d.aside, d.Err = aside, cmp.Or(d.Err, err)
	}
	switch {
	case !d.State.Exists():
	case d.State.Kind == disk.File && slices.Contains(d.Memory.Digests, disk.Digest(d.Text)):
		d.Author = Setup
	case f.OtherProductSign != "" && bytes.Contains(d.Text, []byte(f.OtherProductSign)):
		d.Author, d.OfOtherProduct = Stranger, true
	case len(d.Memory.Digests) > 0 && !d.strangerStillInPlace():
		d.Author = Person
	case d.State.Kind == disk.File && bytes.HasPrefix(d.Text, []byte(f.Header)):
		d.Author = Unclaimed
	default:
		d.Author = Stranger
	}
	if _, portable := d.namedProbe(); !f.OnePerMachine && (f.AlwaysPortable || choices.Portable() || portable && d.Author == Unclaimed) {
		d.speller.Home = env.Host.Home()
	}
	return d
}

// Load reads what is at a path, with an error that says what to do.
func Load(env tool.Env, path string) (disk.State, error) {
	state, err := env.View.Load(path, MaxSize)
	if err != nil {
		return state, problem.New(path, err, "Make it readable or move it away, then run the command again.")
	}
	return state, nil
}

// wantedText returns the text that setup would write now.
func (d OnDisk) wantedText() []byte { return d.File.Text(d.speller) }

// Current reports whether the file is as setup would write it, whoever wrote it.
func (d OnDisk) Current() bool {
	return d.State.Kind == disk.File && bytes.Equal(d.Text, d.wantedText())
}

// Condition says in a few words what is at the file's name.
func (d OnDisk) Condition() string {
	if d.Current() || d.sharedWithAnotherMachine() {
		return "connected"
	}
	return [...]string{
		Nobody:    "not connected yet",
		Setup:     "needs an update",
		Person:    "connected, with your edits to its " + d.Noun,
		Unclaimed: "has the " + d.Noun + " of another relay setup",
		Stranger:  "not connected yet; another file has the " + d.Noun + "'s name",
	}[d.Author]
}

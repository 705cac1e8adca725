// Package ownfile writes, updates and removes a file that is all ours, in a tool's folder.
package ownfile

import (
	"bytes"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// MaxSize is the most that is read at the file's name. Someone else's bundled plugin can be large.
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
	// OnePerMachine marks a file that cannot spell a path with ~/, of a kind of which the tool
	// loads all in the folder. Machines that share the folder then get one each.
	OnePerMachine bool
	// AlwaysPortable marks a file that spells paths with ~/, whatever the person chose.
	AlwaysPortable bool
	// Diagnosed says that the tool's own checks tell whether an edited copy works.
	Diagnosed bool
}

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

// Author is whose file has our file's name.
type Author int

// The authors.
const (
	Nobody    Author = iota
	Setup            // a text that setup wrote
	Person           // ours, edited since
	Unclaimed        // starts like ours, but no record says so
	Stranger
)

// Copy is the file in one folder, as it is now.
type Copy struct {
	File
	Path   string
	State  disk.State
	Text   []byte // through any link
	Author Author
	Texts  []string // SHA-256 of each text that setup wrote there
	Err    error

	env     tool.Env
	tool    tool.Info
	folder  string
	speller grant.Speller
}

// Inspect reads the file in a folder, given the texts that the record has for it.
func (f File) Inspect(env tool.Env, info tool.Info, choices record.Choices, folder string, texts []string) Copy {
	c := Copy{File: f, Path: filepath.Join(folder, f.Name), Texts: texts, env: env, tool: info, folder: folder, speller: choices.Speller()}
	c.State, c.Err = Load(env, c.Path)
	c.Text = c.State.Data
	if c.State.Kind == disk.Symlink {
		c.Text, _ = disk.ReadFile(c.Path, MaxSize) // a link to nothing is a stranger's like any other
	}
	switch {
	case !c.State.Exists():
	case c.State.Kind == disk.File && slices.Contains(texts, disk.Digest(c.Text)):
		c.Author = Setup
	case len(texts) > 0:
		c.Author = Person
	case c.State.Kind == disk.File && bytes.HasPrefix(c.Text, []byte(f.Header)):
		c.Author = Unclaimed
	default:
		c.Author = Stranger
	}
	if _, portable := c.probe(); !f.OnePerMachine && (f.AlwaysPortable || choices.Portable() || portable && c.Author == Unclaimed) {
		c.speller.Home = env.Host.Home()
	}
	return c
}

// Load reads what is at a path, with an error that says what to do.
func Load(env tool.Env, path string) (disk.State, error) {
	state, err := env.View.Load(path, MaxSize)
	if err != nil {
		return state, problem.New(path, err, "Make it readable or move it away, then run the command again.")
	}
	return state, nil
}

// ours returns the text that setup would write now.
func (c Copy) ours() []byte { return c.File.Text(c.speller) }

// Current reports whether the file is as setup would write it, whoever did.
func (c Copy) Current() bool { return c.State.Kind == disk.File && bytes.Equal(c.Text, c.ours()) }

// Condition says in a few words what is at the file's name.
func (c Copy) Condition() string {
	if c.Current() || c.shared() {
		return "connected"
	}
	return [...]string{
		Nobody:    "not connected yet",
		Setup:     "needs an update",
		Person:    "connected, with your edits to its " + c.Noun,
		Unclaimed: "has the " + c.Noun + " of another relay setup",
		Stranger:  "not connected yet; another file has the " + c.Noun + "'s name",
	}[c.Author]
}

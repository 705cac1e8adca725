// Package jsonfile puts entries in a JSON settings file of the person's, and takes them out again.
// It works on several folders of a tool at once, because symlinks can make them share one file.
//
// A tool describes its file as a [File] with [Slot]s, and calls [File.Plan], which only reads. The
// [State] that Plan returns goes in the record, and says later which entries are ours to remove.
//
// A settings file may also hold relay entries that are not this setup's: those of another machine, of
// another setup in this home, or of Agent Relay itself. other_entries.go reports those, and
// [Lookalikes] lets the person adopt them.
package jsonfile

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const fileName = "settings.json"

// File describes a tool's settings file.
type File struct {
	tool.Env
	Tool   tool.Info
	Stored State // what the record has
	Slots  []Slot
	Lists  []string // paths that must be lists, or absent, even where no entry goes into them

	// Dialect is what the tool reads. A file in any other is refused.
	Dialect edit.Dialect
	// Strict says that the tool itself ignores a file which is too large or is not in its dialect.
	Strict bool
	// RulesLost says that claude-permission-rules.json is lost. The record then still knows
	// everything that setup added except the rules.
	RulesLost bool
	// Review is given the text that a connected file will have. It returns the summary for the
	// file's report, and what is wrong with the file.
	Review func(path string, text []byte) (summary string, findings []problem.Finding)
}

// Slot is a place in the file for entries of one kind.
type Slot struct {
	Kind Kind
	Path string   // keys joined by dots, such as "hooks.SessionStart"
	Want []string // the Text of each entry that belongs there
	Noun string   // such as "SessionStart hook"
	Code string   // starts the codes of its findings

	Meaning string // what a hook or a setting does, for the question whether a lookalike is ours
	Value   string // of a setting: the JSON that setup would write, wanted or not

	Verb        string // of a hook: the probe's subcommand that it runs
	Matcher, If string // of a hook: its "matcher" and "if" members, if it has them
	FormerIf    string // of a hook: the "if" that an earlier release wrote; a hook of ours that has it is replaced
}

// PathIn returns the settings file of one of the tool's folders.
func PathIn(folder string) string { return filepath.Join(folder, fileName) }

func backupIn(folder string) string { return PathIn(folder) + ".relay-desktop-backup" }

func (s Slot) wanted() []Entry { return Entries(s.Kind, s.Path, s.Want...) }

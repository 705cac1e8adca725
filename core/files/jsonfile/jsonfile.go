// Package jsonfile puts entries in a JSON settings file of the person's, and takes them out again.
// It works on several folders of a tool at once, since links can give them one file.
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
	Stored State
	Slots  []Slot
	Lists  []string // paths that must be lists, or absent, even where no entry goes into them

	// Dialect is what the tool reads. A file in any other is refused.
	Dialect edit.Dialect
	// Strict says that the tool itself ignores a file which is too large or is not in its dialect.
	Strict bool
	// RulesLost says that the record knows all that setup added but for the rules.
	RulesLost bool
	// Review sums up a connected file, given its text afterwards, and says what is wrong with it.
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

	Verb        string // of a hook: the probe's command
	Matcher, If string // of a hook: these members of its entry, if it has them
	FormerIf    string // of a hook: what an earlier release wrote, for which our entry is replaced
}

// PathIn returns the settings file of one of the tool's folders.
func PathIn(folder string) string { return filepath.Join(folder, fileName) }

func backupIn(folder string) string { return PathIn(folder) + ".relay-desktop-backup" }

func (s Slot) wanted() []Entry { return Entries(s.Kind, s.Path, s.Want...) }

// Package jsonfile puts entries in a JSON settings file of the person's, and takes them out again.
// It works on several folders of a tool at once, since links can give them one file.
package jsonfile

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
)

// File describes a tool's settings file.
type File struct {
	Tool  tool.Info
	Name  string // under each of the tool's folders
	Slots []Slot
	Lists []string // paths that must be lists, or absent, even where no entry goes into them

	// Strict says that the tool itself ignores a file which is too large or is not strict JSON.
	Strict bool
	// RulesLost says that the record knows all that setup added but for the rules.
	RulesLost bool

	// Load and Store convert between a State and the tool's part of the record.
	Load  func(record.Part) State
	Store func(record.Part, State) record.Part
	// Review sums up a connected file, given its text afterwards, and says what is wrong with it.
	Review func(path string, text []byte) (summary string, findings []finding.Finding)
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

func (f File) pathIn(folder string) string   { return filepath.Join(folder, f.Name) }
func (f File) backupIn(folder string) string { return f.pathIn(folder) + ".relay-desktop-backup" }

// wanted lists the entries of every slot.
func (f File) wanted() (all []Entry) {
	for _, slot := range f.Slots {
		all = append(all, Entries(slot.Kind, slot.Path, slot.Want...)...)
	}
	return all
}

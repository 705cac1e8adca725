package core

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Action is what happens to a path.
type Action string

// The actions.
const (
	Create       Action = "create"
	Edit         Action = "edit"
	Delete       Action = "delete"
	Rename       Action = "rename"
	MakeFolder   Action = "mkdir"
	RemoveFolder Action = "rmdir"
)

// Change is the net effect of a plan on one path.
type Change struct {
	Action Action `json:"action"`
	Path   string `json:"path"`
	From   string `json:"from,omitempty"` // the old name, in a rename
	Tool   string `json:"tool,omitempty"` // empty for relay's own files
	Note   string `json:"note,omitempty"`

	before, after disk.State
	format        edit.Format
}

// Personal reports whether the file holds the person's own content, rather than only relay's.
func (c Change) Personal() bool { return c.format != nil && c.format.Personal() }

// Diff returns the change as the hunks of a unified diff, safe to print: control characters
// are escaped and the person's own values are masked. It is empty where the note says it all.
func (c Change) Diff() string {
	if c.format == nil || c.Action == Delete && !c.Personal() {
		return ""
	}
	before, after, _ := c.format.Show(c.before.Data, c.after.Data) // a change that cannot be shown is never planned
	return hunksBetween(before, after)
}

// RevealedDiff is Diff with the person's values in it, except those under env. It is for a
// person who asks at their own terminal, never for output that may be logged.
func (c Change) RevealedDiff() string {
	format, reveals := c.format.(edit.Revealer)
	if !reveals {
		return c.Diff()
	}
	before, after, _ := format.Reveal(c.before.Data, c.after.Data) // it fails only where Show does
	return hunksBetween(before, after)
}

// Lines counts the lines that the change adds and removes. Both are 0 for a program or a folder.
func (c Change) Lines() (added, removed int) {
	if c.Action == Delete && (c.format == edit.Text || c.Tool != "") {
		return 0, len(slices.Collect(bytes.Lines(c.before.Data)))
	}
	diff := c.Diff()
	return strings.Count(diff, "\n+"), strings.Count(diff, "\n-")
}

func hunksBetween(before, after string) string {
	diff := udiff.Unified("", "", before, after)
	_, hunks, _ := strings.Cut(diff, "\n@@")
	if hunks == "" {
		return ""
	}
	return printable.Text("@@" + strings.ReplaceAll(hunks, "\r\n", "\n"))
}

// MarshalJSON adds the diff, which is not worked out until someone looks.
func (c Change) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		changeFields
		Diff string `json:"diff,omitempty"`
	}{changeFields(c), c.Diff()})
}

// netChanges lists steps for people: a record saved twice is one change, a marker that comes
// and goes is none, and the person's own files come first.
func netChanges(steps []tool.Step) []Change {
	changes := []Change{}
	written := map[string]int{}
	for _, step := range steps {
		if at, again := written[step.Path]; again && step.Op != txn.Move {
			changes[at].after = step.After
			continue
		}
		change := Change{Path: step.Path, From: step.From, Tool: step.Tool, Note: step.Note, before: step.Before, after: step.After, format: step.Format}
		switch step.Op {
		case txn.Move:
			change.Action = Rename
		case txn.MakeFolder:
			change.Action = MakeFolder
		case txn.RemoveFolder:
			change.Action = RemoveFolder
		case txn.Discard, txn.DiscardFolder:
			change.Action = Delete
		case txn.Write, txn.Delete:
			written[step.Path] = len(changes)
		}
		changes = append(changes, change)
	}
	for _, at := range written {
		changes[at].Action = actionBetween(changes[at].before, changes[at].after)
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Action == "" })
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.rank(), b.rank()) })
	return changes
}

func actionBetween(before, after disk.State) Action {
	switch {
	case before.Same(after):
		return ""
	case !before.Exists():
		return Create
	case !after.Exists():
		return Delete
	}
	return Edit
}

// rank orders the person's files first, then our files in a tool's folder, then relay's own.
func (c Change) rank() int {
	switch {
	case c.Personal():
		return 0
	case c.Tool != "":
		return 1
	}
	return 2
}

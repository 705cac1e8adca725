package core

import "agentrelay.invalid/relay/core/files/edit"

// MaskedChange is a Change that may be sent to another machine. It holds the file's text only as
// a preview shows it, with the person's own values masked.
type MaskedChange struct {
	Fields   changeFields `json:"change"`
	Before   string       `json:"before"`
	After    string       `json:"after"`
	Personal bool         `json:"personal"`
}

// changeFields is a Change without its methods, so that its JSON has no diff.
type changeFields Change

// Masked returns the change as a preview shows it.
func (c Change) Masked() MaskedChange {
	masked := MaskedChange{Fields: changeFields(c), Personal: c.Personal()}
	if c.format != nil {
		masked.Before, masked.After, _ = c.format.Show(c.before.Data, c.after.Data) // a change that cannot be shown is never planned
	}
	return masked
}

// Change returns a Change that can be shown like any other, but not applied.
func (m MaskedChange) Change() Change {
	change := Change(m.Fields)
	change.before.Data, change.after.Data = []byte(m.Before), []byte(m.After)
	change.format = alreadyMasked{edit.Text, m.Personal}
	return change
}

type alreadyMasked struct {
	edit.Format
	personal bool
}

func (m alreadyMasked) Personal() bool { return m.personal }

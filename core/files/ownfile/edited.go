package ownfile

import (
	"bytes"
	"encoding/json"

	"agentrelay.invalid/relay/core/sys/problem"
)

// RestoreOurs is the hint for a file of ours that the person has edited.
const RestoreOurs = "To go back to relay's own, delete the file and run `relay init --yes`."

// judgeEdits returns a warning that the file was edited, or a fault if the edit keeps it from working.
func (c Copy) judgeEdits() problem.Finding {
	ours := c.ours()
	lacks := func(path string) bool { return c.names(ours, path) && !c.names(c.Text, path) }
	found := problem.Finding{Level: problem.Fault, Code: c.Code + "-broken", Path: c.Path, Hint: RestoreOurs}
	switch {
	case !c.Diagnosed && len(c.Text) < len(bytes.TrimSpace(ours)) && bytes.HasPrefix(ours, c.Text):
		found.Cause = "The " + c.Noun + " is cut short, so sessions get no messages."
	case !c.Diagnosed && (lacks(c.speller.Socket) || lacks(c.speller.Probe)):
		found.Cause = "You have edited the " + c.Noun + ", so relay no longer updates it, and it does not name the probe and socket in use."
	default:
		found.Level, found.Code = problem.Warning, c.Code+"-edited"
		found.Cause = "You have edited the " + c.Noun + ", so relay no longer updates or removes it, and cannot tell whether it works."
	}
	return found
}

// names reports whether text holds a path. It allows for a formatter that has changed the quotes
// or the escapes, and for a portable path.
func (c Copy) names(text []byte, path string) bool {
	literal, _ := json.Marshal(path) // a string always encodes
	return bytes.Contains(text, literal) || bytes.Contains(text, []byte(path)) || bytes.Contains(text, []byte(c.env.Host.Short(path)))
}

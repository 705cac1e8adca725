package ownfile

import (
	"bytes"
	"encoding/json"

	"agentrelay.invalid/relay/core/sys/problem"
)

// RestoreOurs is the hint for a file of ours that the person has edited.
const RestoreOurs = "To go back to relay's own, delete the file and run `relay init --yes`."

// editFinding returns a warning that the file was edited, or a fault if the edit keeps it from working.
func (d OnDisk) editFinding() problem.Finding {
	ours := d.wantedText()
	lacks := func(path string) bool { return d.mentionsPath(ours, path) && !d.mentionsPath(d.Text, path) }
	found := problem.Finding{Level: problem.Fault, Code: d.Code + "-broken", Path: d.Path, Hint: RestoreOurs}
	switch {
	case !d.Diagnosed && len(d.Text) < len(bytes.TrimSpace(ours)) && bytes.HasPrefix(ours, d.Text):
		found.Cause = "The " + d.Noun + " is cut short, so sessions get no messages."
	case !d.Diagnosed && (lacks(d.speller.Socket) || lacks(d.speller.Probe)):
		found.Cause = "You have edited the " + d.Noun + ", so relay no longer updates it, and it does not name the probe and socket in use."
	default:
		found.Level, found.Code = problem.Warning, d.Code+"-edited"
		found.Cause = "You have edited the " + d.Noun + ", so relay no longer updates or removes it, and cannot tell whether it works."
	}
	return found
}

// mentionsPath reports whether text holds a path. It allows for a formatter that has changed the quotes
// or the escapes, and for a portable path.
func (d OnDisk) mentionsPath(text []byte, path string) bool {
	literal, _ := json.Marshal(path) // a string always encodes
	return bytes.Contains(text, literal) || bytes.Contains(text, []byte(path)) || bytes.Contains(text, []byte(d.env.Host.Short(path)))
}

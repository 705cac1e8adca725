package tool

import (
	"bytes"
	"encoding/json"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/record"
)

// RestoreOurs is the cure for a file of ours that the person has edited.
const RestoreOurs = "To go back to relay's own, delete the file and run `relay init --yes`."

// Edited is a file that setup wrote, and that has changed since.
type Edited struct {
	Path       string
	Noun, Code string // what the person calls it, and how its findings' codes start
	Text, Ours []byte // as it is, and as setup would write it now
}

// Warning says what follows from any edit.
func (e Edited) Warning() finding.Finding {
	return finding.Finding{
		Level: finding.Warning, Code: e.Code + "-edited", Path: e.Path, Fix: RestoreOurs,
		Cause: "You have edited the " + e.Noun + ", so relay no longer updates or removes it, and cannot tell whether it works.",
	}
}

// JudgeScript is Warning for a plugin's code, or a fault where that code cannot work.
func (e Edited) JudgeScript(choices record.Choices) finding.Finding {
	fault := finding.Finding{Level: finding.Fault, Code: e.Code + "-broken", Path: e.Path, Fix: RestoreOurs}
	switch {
	case len(e.Text) < len(bytes.TrimSpace(e.Ours)) && bytes.HasPrefix(e.Ours, e.Text):
		fault.Cause = "The " + e.Noun + " is cut short, so sessions get no messages."
	case !e.names(choices.Socket) || !e.names(choices.Probe):
		fault.Cause = "You have edited the " + e.Noun + ", so relay no longer updates it, and it does not name the probe and socket in use."
	default:
		return e.Warning()
	}
	return fault
}

// names allows for a formatter that has changed the quotes or the escapes.
func (e Edited) names(path string) bool {
	literal, _ := json.Marshal(path) // a string always encodes
	return bytes.Contains(e.Text, literal) || bytes.Contains(e.Text, []byte(path))
}

package tool

import "agentrelay.invalid/relay/core/record"

// Lookalike is an entry or a file that looks as if setup wrote it, but is not in the record, as when
// relay's folder was deleted. The person may have written it, so only they can say that it is ours.
type Lookalike struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Meaning says in a few words what the entry is, where Text is not plain enough.
	Meaning string `json:"meaning,omitempty"`

	tool  string
	claim func(record.Part) record.Part
}

// NewLookalike describes such an entry. The claim function records it as ours in the tool's state.
func NewLookalike[S any](tool, path, text string, claim func(*S)) Lookalike {
	return Lookalike{Path: path, Text: text, tool: tool, claim: func(part record.Part) record.Part {
		state := StateOf[S](part)
		claim(&state)
		return record.PartOf(state)
	}}
}

// Claim returns a copy of the record in which the entry is ours.
func Claim(entry Lookalike, stored record.Record) record.Record {
	if entry.claim == nil {
		return stored
	}
	stored = stored.Clone()
	stored.Parts[entry.tool] = entry.claim(stored.Parts[entry.tool])
	return stored
}

package record

import (
	"encoding/json"

	"agentrelay.invalid/relay/core/internal/edit/splice"
)

// Part is what one tool remembers: the members of a JSON object that only the tool understands.
type Part map[string]json.RawMessage

// PartOf encodes a tool's state, which is a struct.
func PartOf(state any) Part {
	var part Part
	_ = json.Unmarshal([]byte(splice.Encode(state)), &part) // what has just been encoded decodes
	return part
}

// Decode fills in a tool's state.
func (p Part) Decode(state any) error { return json.Unmarshal([]byte(splice.Encode(p)), state) }

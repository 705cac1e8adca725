// Package record holds what setup remembers. Its formats are a promise: see docs/formats.md.
//
// Start with [Record]. format.go reads and writes the two files, layout.go maps their fields,
// migrate.go opens earlier versions, and place.go notices a home that has moved.
package record

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/grant"
)

// Record is what was chosen, what setup made, and each tool's own part.
type Record struct {
	// Outdated is set when the file has an earlier version. Saving it again gives it the current
	// version, which a probe of the release that wrote it refuses.
	Outdated bool

	Unfinished Operation // the run that is under way or was interrupted, or ""
	Place      Place     // empty until a setup saves the record in version 2 or later
	Choices    Choices
	Probes     []string        // copies of the binary that setup made
	Sockets    []string        // where the built-in relay may have listened
	Folders    []string        // every folder that setup made
	Parts      map[string]Part // by tool
}

// Part is what setup remembers of one tool: the members of a JSON object that only the tool understands.
type Part map[string]json.RawMessage

// PartOf encodes a tool's state, which is a struct.
func PartOf(state any) Part {
	var part Part
	_ = json.Unmarshal([]byte(edit.EncodeJSON(state)), &part) // what has just been encoded decodes
	return part
}

// Decode fills in a tool's state.
func (p Part) Decode(state any) error {
	if len(p) == 0 { // most tools are not connected
		return nil
	}
	return json.Unmarshal([]byte(edit.EncodeJSON(p)), state)
}

// Operation is a kind of run.
type Operation string

// The kinds of run.
const (
	Setup     Operation = "setup"
	Disable   Operation = "disable"
	Uninstall Operation = "uninstall"
)

// DirectDelivery is the option to have Claude Code hold no message. Earlier releases had it on by
// default, in a field of its own. That field is not read, since it shows no choice of the person's.
const DirectDelivery = "direct-delivery"

// Portable is the option to spell paths with ~/.
const Portable = "portable"

// Choices is what the person decided. A re-run starts from it.
type Choices struct {
	Tools         []string
	Probe         string
	ExternalProbe bool
	Socket        string
	Options       map[string]bool // by id
}

// Speller spells commands for the chosen probe and socket.
func (c Choices) Speller() grant.Speller { return grant.Speller{Probe: c.Probe, Socket: c.Socket} }

// Portable reports whether paths are spelled with ~/. Agent Relay hands out absolute ones.
func (c Choices) Portable() bool { return c.Options[Portable] && !c.ExternalProbe }

// Clone returns a copy with its own Parts map. The copy shares each list and each Part with r, so
// replace those, and never edit them in place.
func (r Record) Clone() Record {
	r.Parts = cloneMap(r.Parts)
	return r
}

// Mentions reports whether any tool's part holds a digest. A saved original is kept for as long as one does.
func (r Record) Mentions(digest string) bool {
	for _, part := range r.Parts {
		for _, value := range part {
			if bytes.Contains(value, []byte(digest)) {
				return true
			}
		}
	}
	return false
}

func cloneMap[V any](from map[string]V) map[string]V {
	to := make(map[string]V, len(from))
	maps.Copy(to, from)
	return to
}

// Union returns a new list of a's items followed by those of b that it lacks.
func Union[T comparable](a []T, b ...T) []T {
	all := slices.Clone(a)
	for _, item := range b {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// Without returns a new list of a's items that are not in b.
func Without[T comparable](a []T, b ...T) []T {
	return slices.DeleteFunc(slices.Clone(a), func(item T) bool { return slices.Contains(b, item) })
}

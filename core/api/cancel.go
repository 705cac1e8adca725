package api

import (
	"maps"
	"slices"
)

// Cancellation answers POST /cancel. It says what is known of a message after it was cancelled.
type Cancellation struct {
	ID uint64 `json:"id"`
	// States has each recipient's state, by name. It is Cancelled only where the message will never be read.
	States map[string]State `json:"states"`
	// Unconfirmed names the recipients on other machines that have yet to say what became of the message.
	Unconfirmed []string `json:"unconfirmed,omitempty"`
	Closed      bool     `json:"closed,omitempty"`  // it was an open question, and wants no answer any more
	Channel     string   `json:"channel,omitempty"` // where it stays, if it is a post
}

// In names the recipients with whom the message is in one of some states.
func (c Cancellation) In(states ...State) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(c.States)) {
		if slices.Contains(states, c.States[name]) {
			names = append(names, name)
		}
	}
	return names
}

// InTime reports whether it is known that no recipient has read the message, or ever will.
func (c Cancellation) InTime() bool { return len(c.In(Cancelled, Refused, Declined)) == len(c.States) }

package api

import (
	"encoding/json"
	"strings"
)

// Names is a list of names. It is a list in JSON, and a string in Go so that a struct that holds
// one can be compared with ==. No name holds a space, which is what separates them.
type Names string

// NamesOf makes a list.
func NamesOf(names ...string) Names { return Names(strings.Join(names, " ")) }

// List returns the names.
func (n Names) List() []string { return strings.Fields(string(n)) }

// MarshalJSON implements json.Marshaler.
func (n Names) MarshalJSON() ([]byte, error) { return json.Marshal(n.List()) }

// UnmarshalJSON implements json.Unmarshaler.
func (n *Names) UnmarshalJSON(data []byte) error {
	var names []string
	err := json.Unmarshal(data, &names)
	*n = NamesOf(names...)
	return err
}

package tool

import "agentrelay.invalid/relay/core/record"

// State is a pointer to the struct that a tool's part of the record decodes into.
type State interface {
	// Folders returns those of the tool's folders that setup has written in.
	Folders() []string
	// MovePaths follows a home that was renamed or copied. Where move returns "", the path is no
	// longer this setup's, and what the state says of it is forgotten.
	MovePaths(move func(path string) string)
}

// StateOf decodes a tool's part of the record. Each call returns a separate copy.
func StateOf[S any](part record.Part) (state S) {
	_ = part.Decode(&state) // a part that does not decode is reported when the record is opened
	return state
}

// MoveAll is a helper for State.MovePaths. It maps each path, and drops those that become "".
func MoveAll(paths []string, move func(string) string) (moved []string) {
	for _, path := range paths {
		if now := move(path); now != "" {
			moved = append(moved, now)
		}
	}
	return moved
}

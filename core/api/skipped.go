package api

import "agentrelay.invalid/relay/core/sys/problem"

// Skipped is a recipient who was left out of a broadcast, with the refusal that a message to them
// alone would have met.
type Skipped struct {
	To    string         `json:"to"`
	Error *problem.Error `json:"error"`
}

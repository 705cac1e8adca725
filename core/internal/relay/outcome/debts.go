package outcome

import (
	"slices"

	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// Agents lists who can be messaged, with whom each of them owes an answer.
func (t *Tracker) Agents(v roster.View) ([]wire.Agent, error) {
	open, err := t.openAsks()
	if err != nil {
		return nil, err
	}
	owed := map[string][]store.Delivery{}
	for _, ask := range slices.Concat(open, t.waits.current()) {
		owed[ask.To] = append(owed[ask.To], ask.Delivery)
	}
	return t.Roster.List(v, owed)
}

package outcome

import (
	"agentrelay.invalid/relay/core/internal/relay/refusal"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// neverArrives says why a message to another machine has failed.
func neverArrives(to store.Recipient, fate store.Fate) *refusal.Error {
	if fate.State == wire.Declined {
		return refusal.New(refusal.Forbidden, "declined", "Ask that person before you send it again.",
			"a person on %s declined the message to @%s", to.Link(), to.Name)
	}
	return refusal.New(refusal.Conflict, "refused", "See `relay links`.", "the message did not reach @%s: %s", to.Name, fate.Reason.Words())
}

// heldThere says why another machine holds a message.
func heldThere(to store.Recipient, fate store.Fate) string {
	return "The message to @" + to.Name + " is held: " + fate.Reason.Words() + "."
}

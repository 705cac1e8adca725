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

// getsNoNotice is true of an ask from another machine, which gives its own notices, and of a
// session's ask over a link from which only a person may let anything in.
func (t *Tracker) getsNoNotice(ask store.Ask) bool {
	if from, _ := store.SplitID(ask.From); from != "" {
		return true
	}
	to, _ := store.SplitID(ask.To)
	asker := t.Roster.LastSeen(ask.From)
	return to != "" && t.HoldsAll(to) && (asker == nil || asker.IsSession())
}

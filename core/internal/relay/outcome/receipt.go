package outcome

import (
	"context"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/events"
	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
)

// handOverWait is how long a receipt waits to be able to say that an idle session was told.
const handOverWait = 500 * time.Millisecond

// Complete adds to a receipt how each session that it names stands.
func (t *Tracker) Complete(ctx context.Context, v roster.View, sender roster.Member, receipt wire.Receipt) wire.Receipt {
	listener := t.Events.Listen(func(e events.Event) bool { return e.Kind == events.Advanced && e.Message == receipt.ID })
	defer listener.Close()
	ctx, stop := context.WithTimeout(ctx, handOverWait)
	defer stop()
	v = t.Roster.Latest(v)
	receipt.Stands = map[string]wire.Stands{}
	for _, name := range receipt.To {
		recipient, err := v.Named(name)
		if err != nil || !recipient.IsSession() || recipient.Claims == wire.Person {
			continue
		}
		stands := standingOf(v, recipient, sender.ID)
		if delivery, _ := t.Store.Delivery(recipient.ID, receipt.ID); delivery.Held {
			stands = wire.StandsHeld
		}
		inbox, mayHold := recipient.Inbox.(tool.HoldAwaiter)
		isDue := stands == wire.StandsQueued && recipient.Link() == "" || stands == wire.StandsBusy && mayHold
		handed := isDue && t.awaitHandOver(ctx, listener, recipient.ID, receipt.ID)
		if handed && stands == wire.StandsQueued {
			stands = wire.StandsTold
		}
		if handed && mayHold && inbox.AwaitHold(ctx) {
			stands = wire.StandsHeld
			receipt.Notices = append(receipt.Notices, "@"+name+" holds it until it is approved in that session, whose permission mode changed after its last turn.")
		}
		receipt.Stands[name] = stands
	}
	return receipt
}

// awaitHandOver reports whether a session has been handed a message's pointer.
func (t *Tracker) awaitHandOver(ctx context.Context, listener *events.Listener, session string, message uint64) bool {
	for {
		first, err := t.Store.FirstQueued(session)
		if err == nil && (first == 0 || first > message) {
			return true
		}
		// Behind an earlier pointer, it will not go at once.
		if first != message || !listener.Wait(ctx, 0) {
			return false
		}
	}
}

func standingOf(v roster.View, recipient roster.Member, sender string) wire.Stands {
	switch {
	case recipient.Paused:
		return wire.StandsPaused
	case v.Notice(recipient, sender) != "":
		return wire.StandsHeld
	case recipient.CannotBeWoken():
		return wire.StandsNeedsPrompt
	case recipient.Status == tool.Waiting:
		return wire.StandsAtPrompt
	case recipient.Status == tool.Busy:
		return wire.StandsBusy
	}
	return wire.StandsQueued
}

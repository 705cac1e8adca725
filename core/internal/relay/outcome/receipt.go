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
		for stands == wire.StandsQueued && recipient.Link() == "" {
			// Behind an earlier pointer, it will not go at once.
			first, err := t.Store.FirstQueued(recipient.ID)
			if err == nil && (first == 0 || first > receipt.ID) {
				stands = wire.StandsTold
			} else if first != receipt.ID || !listener.Wait(ctx, 0) {
				break
			}
		}
		if inbox, ok := recipient.Inbox.(tool.HoldAwaiter); ok && stands == wire.StandsTold && inbox.AwaitHold(ctx) {
			stands = wire.StandsHeld
			receipt.Notices = append(receipt.Notices, "@"+name+" holds it until it is approved in that session, whose permission mode changed after its last turn.")
		}
		receipt.Stands[name] = stands
	}
	return receipt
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

package mail

import (
	"time"

	"agentrelay.invalid/relay/core/internal/relay/events"
	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// Notice is a message of the relay's own, which nobody answers.
func Notice(text string, to ...*roster.Member) store.Message {
	notice := store.Message{From: store.Party{ID: string(store.Notice), Name: wire.NoticeSender}, Role: store.Notice, Text: text, Sent: time.Now().UTC()}
	for _, m := range to {
		notice.To = append(notice.To, recipientOf(*m))
	}
	return notice
}

// Announce tells the rest of the relay of a message that has been stored.
func Announce(bus *events.Bus, m store.Message) {
	bus.Publish(events.Stored, "", m.ID)
	bus.Publish(events.Advanced, m.From.ID, m.ReplyTo)
	for _, to := range m.To {
		bus.Publish(events.Queued, to.ID, m.ID)
	}
}

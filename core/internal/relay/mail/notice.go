package mail

import (
	"time"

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

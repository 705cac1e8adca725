package mail

import (
	"slices"
	"time"

	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/printable"
)

// ShownReply tells the person at a session's window of a reply that the session sent. It is not for the model.
type ShownReply struct {
	Text      string `json:"text"` // whom it went to and how it begins, escaped
	Automatic bool   `json:"automatic,omitempty"`
}

// RepliesSince returns the replies that a session has sent since a time, in the order of their questions.
func (o *Office) RepliesSince(v roster.View, session roster.Agent, since time.Time) ([]ShownReply, error) {
	questions, err := o.Store.Recent(session.ID, time.Time{})
	replies := []ShownReply{}
	for _, question := range slices.Backward(questions) {
		reply, err := o.Store.Message(question.Reply)
		if err != nil || reply.Sent.Before(since) {
			continue // it has no reply, or none that is new
		}
		title := "Reply to @"
		if reply.Automatic {
			title = "Sent as an automatic reply to @"
		}
		title += printable.Line(v.NameOf(store.Identity{ID: question.From}))
		replies = append(replies, ShownReply{title + ":\n" + printable.FirstLines(reply.Text), reply.Automatic})
	}
	return replies, err
}

package server

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"agentrelay.invalid/relay/core/internal/relay/frame"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

const defaultPosts = 50

func init() {
	register("GET /messages", (*server).read, "ref")
	register("GET /inbox", (*server).inbox, "after")
	register("POST /inbox/read", (*server).markRead)
	register("GET /posts", (*server).posts, "channel", "limit", "before")
}

func (s *server) read(c call) (any, error) {
	reader, err := s.caller(c)
	if err != nil {
		return nil, err
	}
	ref := strings.ToLower(c.query.Get("ref"))
	message, err := s.store.ByRef(ref)
	to, isRecipient := message.Recipient(reader.ID)
	if !isRecipient || to.Ref != ref {
		return nil, notYours(err, "message")
	}
	defer s.changes.notify()
	return wire.Text{Text: frame.Message(c.hints(reader), message, to)}, s.store.MarkRead(reader.ID, message.ID)
}

// inbox marks nothing as read: the client does, once it has shown the messages.
func (s *server) inbox(c call) (any, error) {
	reader, err := s.caller(c)
	after, numberErr := c.number("after")
	if err := cmp.Or(err, numberErr); err != nil {
		return nil, err
	}
	unread, err := s.store.Unread(reader.ID, after)
	return wire.Messages{Messages: s.presentAll(unread)}, err
}

func (s *server) markRead(c call) (any, error) {
	var ids []uint64
	reader, err := s.caller(c)
	if err := cmp.Or(err, c.decode(&ids)); err != nil {
		return nil, err
	}
	defer s.changes.notify()
	return struct{}{}, s.store.MarkRead(reader.ID, ids...)
}

func (s *server) posts(c call) (any, error) {
	channel, err := checkName(c.query.Get("channel"), "#")
	limit, limitErr := c.number("limit")
	before, beforeErr := c.number("before")
	if err := cmp.Or(err, limitErr, beforeErr); err != nil {
		return nil, err
	}
	posts, more, err := s.store.PostsBefore(channel, before, int(cmp.Or(limit, defaultPosts)))
	return wire.Messages{Messages: s.presentAll(posts), More: more}, err
}

// concerns reports whether an agent sent or received a message.
func concerns(m store.Message, agent member) bool {
	_, received := m.Recipient(agent.ID)
	return received || m.From.ID == agent.ID
}

// notYours gives one answer for what is another's and what does not exist, unless the lookup itself failed.
func notYours(lookupErr error, what string) error {
	if lookupErr != nil && !errors.Is(lookupErr, store.ErrNotFound) {
		return lookupErr
	}
	return refuse(http.StatusNotFound, "not_found", "Use the command exactly as it was handed to you. Messages expire after 30 days.",
		"no such %s was sent to you", what)
}

func (s *server) present(m store.Message) wire.Message {
	shown := wire.Message{ID: m.ID, From: m.From.Name, Text: m.Text, Sent: m.Sent, ReplyTo: m.ReplyTo, Channel: m.Channel, Thread: m.Thread}
	for _, file := range m.Files {
		shown.Files = append(shown.Files, wire.File{Name: file.Name, Size: file.Size, Path: s.store.Path(file)})
	}
	return shown
}

func (s *server) presentAll(messages []store.Message) []wire.Message {
	shown := []wire.Message{}
	for _, m := range messages {
		shown = append(shown, s.present(m))
	}
	return shown
}

package server

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/relay/frame"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

const defaultPosts = 50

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

func (s *server) fetch(c call) (any, error) {
	reader, err := s.caller(c)
	if err != nil {
		return nil, err
	}
	id := c.query.Get("file_id")
	message, err := s.store.ByFile(id)
	at := slices.IndexFunc(message.Files, func(file store.File) bool { return file.ID == id })
	if at < 0 || !concerns(message, reader) {
		return nil, notYours(err, "file")
	}
	return s.present(message).Files[at], nil
}

// inbox marks nothing as read: the client does, once it has shown the messages.
func (s *server) inbox(c call) (any, error) {
	reader, err := s.caller(c)
	after, numberErr := c.number("after")
	if err := cmp.Or(err, numberErr); err != nil {
		return nil, err
	}
	return s.presentAll(s.store.Unread(reader.ID, after))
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
	limit, numberErr := c.number("limit")
	if err := cmp.Or(err, numberErr); err != nil {
		return nil, err
	}
	return s.presentAll(s.store.Posts(channel, int(cmp.Or(limit, defaultPosts))))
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

func (s *server) presentAll(messages []store.Message, err error) (any, error) {
	shown := []wire.Message{}
	for _, m := range messages {
		shown = append(shown, s.present(m))
	}
	return wire.Messages{Messages: shown}, err
}

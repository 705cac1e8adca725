package store

import "agentrelay.invalid/relay/core/internal/relay/wire"

// Present returns a message as clients get it.
func (s *Store) Present(m Message) wire.Message {
	shown := wire.Message{ID: m.ID, From: m.From.Name, Text: m.Text, Sent: m.Sent, ReplyTo: m.ReplyTo, Channel: m.Channel, Thread: m.Thread}
	shown.Label = m.Label
	shown.Ask = m.Ask
	shown.Role = string(m.Role)
	if m.Origin != nil {
		shown.Written = m.Origin.Written
	}
	for _, file := range m.Files {
		shown.Files = append(shown.Files, wire.File{Name: file.Name, Size: file.Size, Path: s.Path(file)})
	}
	return shown
}

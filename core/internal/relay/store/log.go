package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	bolt "go.etcd.io/bbolt"
)

// logPage bounds the bytes in one page of the log, give or take its last message.
const logPage = 1 << 20

// Filter picks messages out of the log. The zero value picks them all.
type Filter struct {
	Own     string   // only what the agent with this id sent or received
	Name    string   // only what was sent by or to this name, or one of Holders
	Holders []string // ids of the agents that go by Name now, whatever they were called then
	Channel string
	Since   time.Time
}

// picks reads only the fields that it needs, as a filter may have to pass over every message.
func (f Filter) picks(data []byte) bool {
	if f.Own != "" && !hasParty(data, "id", f.Own) {
		return false
	}
	if f.Channel != "" && !isIn(data, f.Channel) {
		return false
	}
	heldBy := func(id string) bool { return hasParty(data, "id", id) }
	if f.Name != "" && !hasParty(data, "name", f.Name) && !slices.ContainsFunc(f.Holders, heldBy) {
		return false
	}
	return f.Since.IsZero() || !gjson.GetBytes(data, "sent").Time().Before(f.Since)
}

func isIn(data []byte, channel string) bool {
	return bytes.Contains(data, []byte(channel)) && gjson.GetBytes(data, "channel").Str == channel
}

// hasParty reports whether the sender or a recipient has a value in one of its fields.
func hasParty(data []byte, field, value string) bool {
	if !bytes.Contains(data, []byte(value)) {
		return false
	}
	if gjson.GetBytes(data, "from."+field).Str == value {
		return true
	}
	return slices.ContainsFunc(gjson.GetBytes(data, "to.#."+field).Array(), func(found gjson.Result) bool { return found.Str == value })
}

// Span is the messages whose ids lie between two others.
type Span struct{ After, Before uint64 }

// LastID returns the highest id that has been given out.
func (s *Store) LastID() (id uint64, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		id = messages.in(tx).Sequence()
		return nil
	})
	return id, err
}

// Tail narrows a span to the last count messages that a filter picks, and reports whether that left any out.
func (s *Store) Tail(filter Filter, span Span, count int) (tail Span, cut bool, err error) {
	tail = span
	err = s.db.View(func(tx *bolt.Tx) error {
		cursor := messages.in(tx).Cursor()
		step := cursor.Prev
		if key, _ := cursor.Seek(idKey(span.Before)); key == nil {
			step = cursor.Last
		}
		for key, data := step(); key != nil && idOf(key) > span.After; key, data = cursor.Prev() {
			if !filter.picks(data) {
				continue
			}
			if count == 0 {
				tail.After = idOf(key)
				cut = true
				break
			}
			count--
		}
		return nil
	})
	return tail, cut, err
}

// Log returns the first page of what a filter picks from a span, and the rest of the span.
func (s *Store) Log(filter Filter, span Span) (page []Message, rest Span, err error) {
	size := 0
	rest, err = s.walk(filter, span, func(data []byte) (bool, error) {
		var m Message
		err := json.Unmarshal(data, &m)
		page = append(page, m)
		size += len(data)
		return size < logPage, err
	})
	return page, rest, err
}

// Envelopes returns all that a filter picks from a span, without the texts.
func (s *Store) Envelopes(filter Filter, span Span) (all []Message, err error) {
	_, err = s.walk(filter, span, func(data []byte) (bool, error) {
		envelope, err := sjson.DeleteBytes(data, "text")
		if err != nil {
			return false, err
		}
		all = append(all, Message{})
		return true, json.Unmarshal(envelope, &all[len(all)-1])
	})
	return all, err
}

// Empty reports whether no id fits in the span.
func (s Span) Empty() bool { return s.After+1 >= s.Before }

// walk visits messages, oldest first, for as long as visit asks for more. It returns the span that is left.
func (s *Store) walk(filter Filter, span Span, visit func(data []byte) (more bool, err error)) (rest Span, err error) {
	rest = Span{After: max(span.After, span.Before-1), Before: span.Before}
	err = s.db.View(func(tx *bolt.Tx) error {
		cursor := messages.in(tx).Cursor()
		for key, data := cursor.Seek(idKey(span.After + 1)); key != nil && idOf(key) < span.Before; key, data = cursor.Next() {
			if !filter.picks(data) {
				continue
			}
			if more, err := visit(data); err != nil || !more {
				rest.After = idOf(key)
				return err
			}
		}
		return nil
	})
	return rest, err
}

func idOf(key []byte) uint64 { return binary.BigEndian.Uint64(key) }

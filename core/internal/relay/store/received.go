package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"iter"
	"time"

	bolt "go.etcd.io/bbolt"
)

// maxRecent bounds every look back through what an agent has received.
const maxRecent = 50

// Delivery is one recipient's side of a message, which can be read without the message's text.
type Delivery struct {
	ID     uint64 `json:"-"` // of the message
	Queued bool   `json:"-"` // its pointer has yet to be handed over, or handed over again
	Unread bool   `json:"-"`

	From      string    `json:"from"` // the sender's id
	Sent      time.Time `json:"sent"`
	Chain     int       `json:"chain,omitempty"`
	Post      bool      `json:"post,omitempty"`
	ToSession bool      `json:"toSession,omitempty"`
	Reply     uint64    `json:"reply,omitempty"`     // the message that answered it
	Reminders int       `json:"reminders,omitempty"` // how often its pointer was queued again
	Declined  bool      `json:"declined,omitempty"`  // the person may have kept it from the session
}

func (m Message) deliveryEntry(to Recipient) entry {
	delivery := Delivery{From: m.From.ID, Sent: m.Sent, Chain: m.Chain, Post: m.Channel != "", ToSession: to.Ref != ""}
	value, _ := json.Marshal(delivery) // fails only for a date that also keeps the message from being stored
	return entry{received, listKey(to.ID, m.ID), value}
}

// Delivery returns an agent's side of a message.
func (s *Store) Delivery(agent string, id uint64) (found Delivery, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		found, err = loadDelivery(tx, agent, id)
		return err
	})
	return found, err
}

// Recent returns the latest of what an agent has received since a time, newest first.
func (s *Store) Recent(agent string, since time.Time) (found []Delivery, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		for delivery := range recent(tx, agent, since) {
			found = append(found, delivery)
		}
		return nil
	})
	return found, err
}

// recent ends at an entry that cannot be read, which Delivery reports.
func recent(tx *bolt.Tx, agent string, since time.Time) iter.Seq[Delivery] {
	return func(yield func(Delivery) bool) {
		count := 0
		for id := range received.backwards(tx, agent, 0) {
			delivery, err := loadDelivery(tx, agent, binary.BigEndian.Uint64(id))
			if err != nil || count == maxRecent || delivery.Sent.Before(since) || !yield(delivery) {
				return
			}
			count++
		}
	}
}

// LatestUnread returns the latest of what an agent has not read, newest first.
func (s *Store) LatestUnread(agent string) (found []Delivery, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		for id := range unread.backwards(tx, agent, 0) {
			delivery, err := loadDelivery(tx, agent, binary.BigEndian.Uint64(id))
			if err != nil || len(found) == maxRecent {
				return err
			}
			found = append(found, delivery)
		}
		return nil
	})
	return found, err
}

// Remind queues the pointers to those of the messages that are still unread, and counts that.
func (s *Store) Remind(agent string, ids ...uint64) error {
	return s.editUnread(agent, ids, func(delivery *Delivery) {
		delivery.Reminders++
		delivery.Queued = true
	})
}

// MarkDeclined notes that the person may have kept these messages from a session.
func (s *Store) MarkDeclined(agent string, ids ...uint64) error {
	return s.editUnread(agent, ids, func(delivery *Delivery) { delivery.Declined = true })
}

func (s *Store) editUnread(agent string, ids []uint64, edit func(*Delivery)) error {
	return s.update(func(tx *bolt.Tx) (err error) {
		for _, id := range ids {
			delivery, loadErr := loadDelivery(tx, agent, id)
			if loadErr != nil || !delivery.Unread {
				continue // read or expired in the meantime
			}
			edit(&delivery)
			err = errors.Join(err, put(received.in(tx), listKey(agent, id), delivery))
			if delivery.Queued {
				err = errors.Join(err, queued.in(tx).Put(listKey(agent, id), []byte{}))
			}
		}
		return err
	})
}

func loadDelivery(tx *bolt.Tx, agent string, id uint64) (Delivery, error) {
	key := listKey(agent, id)
	data := received.in(tx).Get(key)
	if data == nil {
		return Delivery{}, ErrNotFound
	}
	delivery := Delivery{ID: id, Queued: queued.in(tx).Get(key) != nil, Unread: unread.in(tx).Get(key) != nil}
	err := json.Unmarshal(data, &delivery)
	return delivery, err
}

// IndexDeliveries files the messages that an earlier release stored, which kept no deliveries.
// The bucket's sequence is the last message that it covers.
func (s *Store) IndexDeliveries() error {
	for {
		var batch []Message
		err := s.db.View(func(tx *bolt.Tx) (err error) {
			batch, err = unindexed(tx)
			return err
		})
		if err != nil || len(batch) == 0 {
			return err
		}
		if err := s.update(func(tx *bolt.Tx) error { return index(tx, batch) }); err != nil {
			return err
		}
	}
}

func unindexed(tx *bolt.Tx) (batch []Message, err error) {
	const batchSize = 10_000 // bounds the memory that one transaction takes
	cursor := messages.in(tx).Cursor()
	for key, _ := cursor.Seek(idKey(received.in(tx).Sequence() + 1)); key != nil && len(batch) < batchSize; key, _ = cursor.Next() {
		m, err := load(tx, key)
		if err != nil {
			return nil, err
		}
		m.Text = ""
		batch = append(batch, m)
	}
	return batch, nil
}

func index(tx *bolt.Tx, batch []Message) (err error) {
	for _, m := range batch {
		for _, to := range m.To {
			entry := m.deliveryEntry(to)
			err = errors.Join(err, received.in(tx).Put(entry.key, entry.value))
		}
		err = errors.Join(err, noteAnswer(tx, m, nil), received.in(tx).SetSequence(m.ID))
	}
	return err
}

package store

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// expiryBatch bounds the memory that one transaction takes.
const expiryBatch = 1000

// Message is a direct message or a channel post. It never changes once it is stored.
type Message struct {
	ID      uint64      `json:"id"`
	From    Party       `json:"from"`
	To      []Recipient `json:"to,omitempty"`
	Text    string      `json:"text"`
	Sent    time.Time   `json:"sent"`
	ReplyTo uint64      `json:"replyTo,omitempty"`
	Chain   int         `json:"chain,omitempty"` // replies in a row with no person among the senders
	Channel string      `json:"channel,omitempty"`
	Thread  uint64      `json:"thread,omitempty"`
	Files   []File      `json:"files,omitempty"`
}

// Recipient is one agent's claim on a message.
type Recipient struct {
	Party
	Ref string `json:"ref,omitempty"` // for a session, which reads by it
}

// Recipient returns the entry for an agent, if the message was sent to it.
func (m Message) Recipient(agent string) (Recipient, bool) {
	at := slices.IndexFunc(m.To, func(to Recipient) bool { return to.ID == agent })
	if at < 0 {
		return Recipient{}, false
	}
	return m.To[at], true
}

// Root is the id of the post that began a post's thread.
func (m Message) Root() uint64 { return cmp.Or(m.Thread, m.ID) }

// NewID returns 12 random hex digits: a ref, or the id of an agent or a file.
func NewID() string {
	var random [6]byte
	_, _ = rand.Read(random[:]) // documented never to fail
	return hex.EncodeToString(random[:])
}

// Add stores messages as unread, queues a pointer for each recipient with a ref, and sets their IDs.
func (s *Store) Add(batch ...*Message) error {
	return s.db.Update(func(tx *bolt.Tx) error {
		for _, m := range batch {
			if err := add(tx, m); err != nil {
				return err
			}
		}
		return nil
	})
}

func add(tx *bolt.Tx, m *Message) (err error) {
	all := messages.in(tx)
	all.FillPercent = 1 // ids only rise
	if m.ID, err = all.NextSequence(); err != nil {
		return err
	}
	for _, entry := range m.entries() {
		if err := entry.bucket.in(tx).Put(entry.key, entry.value); err != nil {
			return err
		}
	}
	return put(all, idKey(m.ID), m)
}

type entry struct {
	bucket     bucket
	key, value []byte
}

// entries lists what the other buckets hold about a new message.
func (m Message) entries() (all []entry) {
	for _, to := range m.To {
		all = append(all, entry{unread, listKey(to.ID, m.ID), []byte{}})
		if to.Ref != "" {
			all = append(all, entry{queued, listKey(to.ID, m.ID), []byte{}}, entry{refs, []byte(to.Ref), idKey(m.ID)})
		}
	}
	for _, file := range m.Files {
		all = append(all, entry{files, []byte(file.ID), idKey(m.ID)})
	}
	if m.Channel != "" {
		all = append(all, entry{posts, listKey(m.Channel, m.ID), []byte{}})
	}
	return all
}

// Message returns the message with an id.
func (s *Store) Message(id uint64) (Message, error) {
	return s.find(func(*bolt.Tx) []byte { return idKey(id) })
}

// ByRef returns the message that a pointer names.
func (s *Store) ByRef(ref string) (Message, error) {
	return s.find(func(tx *bolt.Tx) []byte { return refs.in(tx).Get([]byte(ref)) })
}

// ByFile returns the message that a file is attached to.
func (s *Store) ByFile(id string) (Message, error) {
	return s.find(func(tx *bolt.Tx) []byte { return files.in(tx).Get([]byte(id)) })
}

// Reply returns the first answer to a direct message: one that its recipient sent back
// afterwards, unless it answers something else.
func (s *Store) Reply(to Message) (Message, error) {
	return s.find(func(tx *bolt.Tx) []byte {
		cursor := messages.in(tx).Cursor()
		for key, data := cursor.Seek(idKey(to.ID + 1)); key != nil; key, data = cursor.Next() {
			var m Message
			if json.Unmarshal(data, &m) != nil || m.answers(to) {
				return key
			}
		}
		return nil
	})
}

func (m Message) answers(question Message) bool {
	_, fromRecipient := question.Recipient(m.From.ID)
	_, toSender := m.Recipient(question.From.ID)
	return fromRecipient && toSender && m.Channel == "" && (m.ReplyTo == question.ID || m.ReplyTo == 0)
}

func (s *Store) find(key func(*bolt.Tx) []byte) (m Message, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		m, err = load(tx, key(tx))
		return err
	})
	return m, err
}

func load(tx *bolt.Tx, key []byte) (m Message, err error) {
	data := messages.in(tx).Get(key)
	if data == nil {
		return m, ErrNotFound
	}
	err = json.Unmarshal(data, &m)
	return m, err
}

// Expire deletes the messages sent before a time, with their attachments.
func (s *Store) Expire(before time.Time) error {
	for deleted := expiryBatch; deleted == expiryBatch; {
		err := s.db.Update(func(tx *bolt.Tx) (err error) {
			deleted, err = expire(tx, before)
			return err
		})
		if err != nil {
			return err
		}
	}
	return s.removeOrphans()
}

func expire(tx *bolt.Tx, before time.Time) (deleted int, err error) {
	for ; deleted < expiryBatch; deleted++ {
		key, _ := messages.in(tx).Cursor().First()
		if key == nil {
			break
		}
		oldest, err := load(tx, key)
		if err != nil || !oldest.Sent.Before(before) {
			return deleted, err
		}
		for _, entry := range oldest.entries() {
			err = errors.Join(err, entry.bucket.in(tx).Delete(entry.key))
		}
		if err := errors.Join(err, messages.in(tx).Delete(key)); err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

package store

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// maxRecent bounds every look back through what an agent has received.
const maxRecent = 50

// DeliveryKey names one recipient's side of a message.
type DeliveryKey struct {
	To string // the recipient's id
	ID uint64 // the message's id
}

// deliveryKeyOf decodes a listKey from an agent's list.
func deliveryKeyOf(key []byte) DeliveryKey { return DeliveryKey{ownerOf(key), idOf(key)} }

// Compare puts deliveries in the order of sending.
func (k DeliveryKey) Compare(other DeliveryKey) int {
	return cmp.Or(cmp.Compare(k.ID, other.ID), cmp.Compare(k.To, other.To))
}

// Delivery is one recipient's side of a message, which can be read without the message's text.
type Delivery struct {
	DeliveryKey `json:"-"`

	Queued bool `json:"-"` // its pointer has yet to be handed over, or handed over again
	Unread bool `json:"-"`
	Asked  bool `json:"-"` // its sender asked for an answer, and has had none
	Owed   bool `json:"-"` // see Store.Owed
	Held   bool `json:"-"` // it waits for a person's approval, and so is unread too

	From      string        `json:"from"` // the sender's id
	Sent      time.Time     `json:"sent"`
	Chain     int           `json:"chain,omitempty"`
	Post      bool          `json:"post,omitempty"`
	FYI       bool          `json:"fyi,omitempty"`
	ToSession bool          `json:"toSession,omitempty"`
	Reply     uint64        `json:"reply,omitempty"`     // the message that answered it
	Progress  uint64        `json:"progress,omitempty"`  // the latest report on it
	Noticed   []api.Reason  `json:"noticed,omitempty"`   // the reasons for a delay that its sender has been told of
	Retries   int           `json:"retries,omitempty"`   // how often its pointer was queued again after a failed turn
	Reminders int           `json:"reminders,omitempty"` // how often it was queued again otherwise
	Declined  bool          `json:"declined,omitempty"`  // the person may have refused its pointer in the tool's own dialog
	Pages     Pages         `json:"pages,omitempty"`     // of a long message
	There     ReportedState `json:"there,omitzero"`      // if the recipient is on another machine, or it was declined or withdrawn here

	Rights    api.Rights `json:"rights,omitempty"` // the sender's
	Pass      Pass       `json:"pass,omitempty"`
	AskedBack bool       `json:"askedBack,omitempty"` // Reply is a question in return, and the real answer is yet to come
	Wanted    bool       `json:"wanted,omitempty"`    // with AskedBack: its sender had asked for that answer, or waited for it
	Followed  bool       `json:"followed,omitempty"`  // of a post: the recipient has answered in its thread

	ReadAt   time.Time `json:"readAt,omitzero"`    // when a session first read it
	IsAnswer bool      `json:"isAnswer,omitempty"` // it answers a question of its recipient's, or says why no answer comes

	Shown      bool `json:"shown,omitempty"`      // see Store.NoteShown
	SeenByUser bool `json:"seenByUser,omitempty"` // see Store.MarkSeenByUser
	TakenBack  bool `json:"takenBack,omitempty"`  // an answer to it has been cancelled, or held after all
	Closed     bool `json:"closed,omitempty"`     // it was cancelled, in time or not, and so wants no answer and sets no task

	// These follow the answer that a session owes.
	WantsAnswer bool      `json:"wantsAnswer,omitempty"` // it was sent with --ask or --wait
	TurnsSeen   time.Time `json:"turnsSeen,omitzero"`    // the end of the session's latest turn that has been acted on
	Delegated   bool      `json:"delegated,omitempty"`   // that turn was about this question, and ended with the session waiting for others
	Reminder    uint64    `json:"reminder,omitempty"`    // the notice that reminded the session to answer
	Unanswered  bool      `json:"unanswered,omitempty"`  // see Store.GiveUp
	Automatic   bool      `json:"automatic,omitempty"`   // Reply is a turn's closing text, which a real reply can still replace
}

// IsWithheld reports whether the message is kept from its recipient, for now or for good.
func (d Delivery) IsWithheld() bool { return d.Held || d.There.Failed() }

func (m Message) deliveryEntry(to Recipient) entry {
	delivery := Delivery{From: m.From.ID, Sent: m.Sent, Chain: m.Chain, Post: m.Channel != "", ToSession: to.Ref != "", Rights: m.Rights, Pass: m.Passes[to.ID]}
	delivery.WantsAnswer = m.WantsAnswer()
	delivery.FYI = m.FYI
	value, _ := json.Marshal(delivery) // fails only for a date that also keeps the message from being stored
	return entry{received, listKey(to.ID, m.ID), value}
}

// Delivery returns an agent's side of a message.
func (s *Store) Delivery(agent string, id uint64) (Delivery, error) {
	return query(s, func(tx *bolt.Tx) (Delivery, error) { return loadDelivery(tx, agent, id) })
}

// Recent returns the deliveries to an agent since a time, newest first, and at most maxRecent of them.
func (s *Store) Recent(agent string, since time.Time) ([]Delivery, error) {
	return s.latest(received, agent, since, maxRecent)
}

// Received returns the latest deliveries to an agent, up to a limit, newest first.
func (s *Store) Received(agent string, limit int) ([]Delivery, error) {
	return s.latest(received, agent, time.Time{}, limit)
}

// LatestUnread returns the latest of what an agent has not read, newest first. It leaves out the
// messages that wake nobody.
func (s *Store) LatestUnread(agent string) ([]Delivery, error) {
	return query(s, func(tx *bolt.Tx) (found []Delivery, _ error) {
		for id := range unread.backwards(tx, agent, 0) {
			delivery, err := loadDelivery(tx, agent, id)
			if err != nil || len(found) == maxRecent {
				break
			}
			if !delivery.FYI {
				found = append(found, delivery)
			}
		}
		return found, nil
	})
}

func (s *Store) latest(list bucket, agent string, since time.Time, limit int) ([]Delivery, error) {
	return query(s, func(tx *bolt.Tx) ([]Delivery, error) { return latestOf(tx, list, agent, since, limit), nil })
}

// latestOf stops at an entry that cannot be read. Store.Delivery is what reports such an entry.
func latestOf(tx *bolt.Tx, list bucket, agent string, since time.Time, limit int) (found []Delivery) {
	for id := range list.backwards(tx, agent, 0) {
		delivery, err := loadDelivery(tx, agent, id)
		if err != nil || len(found) == limit || delivery.Sent.Before(since) {
			break
		}
		found = append(found, delivery)
	}
	return found
}

// Remind queues the pointers to those of the messages that are still unread, and counts that.
func (s *Store) Remind(agent string, of []Delivery) error {
	return s.editUnread(agent, of, func(delivery *Delivery) {
		delivery.Reminders++
		delivery.Queued = true
	})
}

// Retry is Remind after a failed turn, which uses up no reminder.
func (s *Store) Retry(agent string, of []Delivery) error {
	return s.editUnread(agent, of, func(delivery *Delivery) {
		delivery.Retries++
		delivery.Queued = true
	})
}

// MarkDeclined notes that the person may have refused these messages' pointers in the tool's own dialog.
func (s *Store) MarkDeclined(agent string, of []Delivery) error {
	return s.editUnread(agent, of, func(delivery *Delivery) { delivery.Declined = true })
}

func (s *Store) editUnread(agent string, of []Delivery, edit func(*Delivery)) error {
	return updateEach(s, of, func(tx *bolt.Tx, was Delivery) error {
		delivery, err := loadDelivery(tx, agent, was.ID)
		if err != nil || !delivery.Unread || delivery.Held {
			return nil //nolint:nilerr // it was read, held or deleted in the meantime
		}
		s.publish(tx, Advanced, agent, was.ID)
		edit(&delivery)
		if err := received.put(tx, listKey(agent, was.ID), delivery); err != nil || !delivery.Queued {
			return err
		}
		s.publish(tx, Queued, agent, was.ID)
		return queued.in(tx).Put(listKey(agent, was.ID), []byte{})
	})
}

// Pages has a character for each page of a long message, which says whether it has been read.
type Pages string

const (
	pageUnread = "-"
	pageRead   = "+"
)

// Read returns how many of the pages have been read.
func (p Pages) Read() int { return strings.Count(string(p), pageRead) }

// MarkPageRead notes that an agent has read one of a message's pages, counted from 1.
func (s *Store) MarkPageRead(agent string, id uint64, page, pages int) error {
	return s.update(func(tx *bolt.Tx) error {
		delivery, err := loadDelivery(tx, agent, id)
		if err != nil {
			return err
		}
		if len(delivery.Pages) != pages {
			delivery.Pages = Pages(strings.Repeat(pageUnread, pages))
		}
		s.publish(tx, Advanced, agent, id)
		delivery.Pages = delivery.Pages[:page-1] + pageRead + delivery.Pages[page:]
		return received.put(tx, listKey(agent, id), delivery)
	})
}

// loadListed loads the delivery that a key in an agent's list stands for.
func loadListed(tx *bolt.Tx, key []byte) (Delivery, error) {
	return loadDelivery(tx, ownerOf(key), idOf(key))
}

func loadDelivery(tx *bolt.Tx, agent string, id uint64) (Delivery, error) {
	key := listKey(agent, id)
	data := received.in(tx).Get(key)
	if data == nil {
		return Delivery{}, ErrNotFound
	}
	delivery := Delivery{DeliveryKey: DeliveryKey{agent, id}, Queued: queued.in(tx).Get(key) != nil, Held: holds.get(tx, key) != nil, Asked: asks.get(tx, key) != nil}
	delivery.Unread = delivery.Held || unread.in(tx).Get(key) != nil
	err := json.Unmarshal(data, &delivery)
	delivery.Owed = !delivery.ReadAt.IsZero() && owed.get(tx, key) != nil // a store of version 1 has neither
	return delivery, err
}

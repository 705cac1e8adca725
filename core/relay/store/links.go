package store

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// Origin is where a message from another machine came from.
type Origin struct {
	Link    string    `json:"link"`
	Ref     string    `json:"ref"`     // the sender's name for it
	Written time.Time `json:"written"` // when it was sent there, by this machine's clock
	// Trusted is set if the link's level was all, so that a claim to be a person counts for a task.
	Trusted bool `json:"trusted,omitempty"`
	// Needs is the lowest level of the link at which the message may prompt its session. It is empty if
	// the recipient is a person, or if a person here has approved the message.
	Needs api.Accept `json:"needs,omitempty"`
	// SentTo is the id that its sender gave for the recipient.
	SentTo string `json:"sentTo,omitempty"`
}

// Incoming is what this machine did with a message from another. It outlives the message, so that a
// resend is never taken for a new message.
type Incoming struct {
	Message       uint64 `json:"message,omitempty"` // its id here, if it was stored
	ReportedState        // set if it was declined or refused, as its sender is told
}

// ReportedState is a message's state as one machine reports it to another. Delivery.There also uses
// it for a message that was declined or withdrawn on this machine.
type ReportedState struct {
	State  api.State  `json:"state,omitempty"`
	Reason api.Reason `json:"reason,omitempty"`
}

// Failed reports whether the message has come to its end without being known to have been read.
func (r ReportedState) Failed() bool {
	return r.State == api.Refused || r.State == api.Declined || r.State == api.Unknown || r.State == api.Cancelled
}

// IsFinal reports whether no later report can change the state.
func (r ReportedState) IsFinal() bool { return r.Failed() || r.State == api.Read }

// LinkedID is the id here of what the other end of a link knows by an id of its own.
func LinkedID(link, id string) string { return link + ":" + id }

// SplitID is the reverse of LinkedID. The link is empty for an agent of this machine.
func SplitID(linked string) (link, id string) {
	if link, id, found := strings.Cut(linked, ":"); found {
		return link, id
	}
	return "", linked
}

// Link names the machine that an agent is on, or is empty for this one.
func (i Identity) Link() string {
	link, _ := SplitID(i.ID)
	return link
}

// Incoming returns what became of a message that came over a link.
func (s *Store) Incoming(link, ref string) (Incoming, error) {
	return lookUp[Incoming](s, arrivals, []byte(LinkedID(link, ref)))
}

func putIncoming(tx *bolt.Tx, origin Origin, incoming Incoming) error {
	return arrivals.put(tx, []byte(LinkedID(origin.Link, origin.Ref)), incoming)
}

// RefuseIncoming notes that a message from another machine was refused or declined, and so was not stored.
func (s *Store) RefuseIncoming(origin Origin, state api.State, reason api.Reason) error {
	return s.update(func(tx *bolt.Tx) error {
		return putIncoming(tx, origin, Incoming{ReportedState: ReportedState{state, reason}})
	})
}

// Unsent lists what the other end of a link has yet to store, in the order of sending.
func (s *Store) Unsent(link string) ([]DeliveryKey, error) { return s.outgoing(queued, link) }

func (s *Store) outgoing(list bucket, link string) ([]DeliveryKey, error) {
	return query(s, func(tx *bolt.Tx) (all []DeliveryKey, _ error) {
		for key := range list.each(tx, LinkedID(link, ""), nil) {
			all = append(all, deliveryKeyOf(key))
		}
		slices.SortFunc(all, DeliveryKey.Compare)
		return all, nil
	})
}

// NoteReportedStates records how far messages have come on another machine. None of them is sent again.
func (s *Store) NoteReportedStates(states map[DeliveryKey]ReportedState) error {
	return updateEach(s, slices.Collect(maps.Keys(states)), func(tx *bolt.Tx, out DeliveryKey) error {
		return s.noteReportedState(tx, out, states[out])
	})
}

func (s *Store) noteReportedState(tx *bolt.Tx, out DeliveryKey, reported ReportedState) error {
	s.publish(tx, Advanced, out.To, out.ID)
	delivery, err := loadDelivery(tx, out.To, out.ID)
	if err == nil && reported.Reason == api.TurnEnded { // the other machine has given up on an answer
		delivery.Unanswered = true
		err = received.put(tx, listKey(out.To, out.ID), delivery)
	}
	if errors.Is(err, ErrNotFound) || err == nil && delivery.There.IsFinal() {
		return nil // it has expired, or its state is final
	}
	if err != nil {
		return err
	}
	if reported.Reason == api.LinkRemoved && mayHaveCrossed(tx, delivery) {
		reported.State = api.Unknown
	}
	if delivery.Closed && reported.State == api.Kept { // nobody there has it, and it must not go to the name's next holder
		reported = ReportedState{State: api.Cancelled}
	}
	delivery.There = reported
	key := listKey(out.To, out.ID)
	err = errors.Join(received.put(tx, key, delivery), queued.in(tx).Delete(key), s.endHold(tx, out.To, out.ID), noteUntold(tx, delivery))
	if from, _ := SplitID(delivery.From); from != "" && reported.Failed() {
		err = errors.Join(err, s.failIncoming(tx, delivery))
	}
	if reported.State == api.Cancelled {
		m, loadErr := loadMessage(tx, out.ID)
		err = errors.Join(err, loadErr, s.takeBackAnswer(tx, m, out.To))
	}
	switch {
	case reported.IsFinal():
		return errors.Join(err, unread.in(tx).Delete(key))
	case delivery.Held: // it had crossed before it was held here, and its receipt came late
		return errors.Join(err, unread.in(tx).Put(key, []byte{}))
	}
	return err
}

// failIncoming records the end of a message from another machine that no session will read.
func (s *Store) failIncoming(tx *bolt.Tx, delivery Delivery) error {
	m, err := loadMessage(tx, delivery.ID)
	if err != nil || m.Origin == nil {
		return err
	}
	// Its asker's own machine gives the notice. The state is kept for when the message has been deleted.
	return errors.Join(asks.in(tx).Delete(listKey(delivery.To, m.ID)), putIncoming(tx, *m.Origin, Incoming{m.ID, delivery.There}), s.takeBackAnswer(tx, m, delivery.To))
}

// AwaitedThere returns the latest of the deliveries that the other end of a link has stored and may yet
// report on: those that are unread there, and the questions that have had no answer.
func (s *Store) AwaitedThere(link string, limit int) ([]Delivery, error) {
	return query(s, func(tx *bolt.Tx) (awaited []Delivery, _ error) {
		keys := map[DeliveryKey]bool{}
		for _, list := range []bucket{unread, asks} {
			for key := range list.each(tx, LinkedID(link, ""), nil) {
				if queued.get(tx, key) == nil {
					keys[deliveryKeyOf(key)] = true
				}
			}
		}
		newestFirst := func(a, b DeliveryKey) int { return b.Compare(a) }
		for _, out := range slices.SortedFunc(maps.Keys(keys), newestFirst) {
			delivery, err := loadDelivery(tx, out.To, out.ID)
			if err != nil || len(awaited) == limit {
				return awaited, err
			}
			if delivery.MayChangeThere() {
				awaited = append(awaited, delivery)
			}
		}
		return awaited, nil
	})
}

// MayChangeThere reports whether the other end of a link has a message, and may have news of it.
func (d Delivery) MayChangeThere() bool {
	return d.There.State != "" && d.There.State != api.Kept && !d.IsWithheld() && !d.Closed && (d.Unread || d.WantsAnswer && d.Reply == 0 && !d.Unanswered)
}

// OldestUnsent returns when the oldest message that the other end of a link has yet to store was sent,
// or the zero time if there is none. It reads only the first for each recipient.
func (s *Store) OldestUnsent(link string) (time.Time, error) {
	return query(s, func(tx *bolt.Tx) (oldest time.Time, _ error) {
		cursor, prefix := queued.in(tx).Cursor(), []byte(LinkedID(link, ""))
		for key, _ := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, _ = cursor.Seek([]byte(ownerOf(key) + "\x01")) {
			delivery, err := loadListed(tx, key)
			if err != nil {
				return oldest, err
			}
			if oldest.IsZero() || delivery.Sent.Before(oldest) {
				oldest = delivery.Sent
			}
		}
		return oldest, nil
	})
}

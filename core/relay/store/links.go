package store

import (
	"cmp"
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
}

// Incoming is what this machine did with a message from another. It outlives the message, so that a
// resend is never taken for a new message.
type Incoming struct {
	Message       uint64 `json:"message,omitempty"` // its id here, if it was stored
	ReportedState        // otherwise declined or refused, as its sender is told
}

// ReportedState is a message's state as one machine reports it to another. Delivery.There also uses
// it for a message that was declined or withdrawn on this machine.
type ReportedState struct {
	State  api.State  `json:"state,omitempty"`
	Reason api.Reason `json:"reason,omitempty"`
}

// Failed reports whether the message will never reach its recipient.
func (r ReportedState) Failed() bool { return r.State == api.Refused || r.State == api.Declined }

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

// UnreadThere lists what has yet to be read at the other end of a link, in the order of sending.
func (s *Store) UnreadThere(link string) ([]DeliveryKey, error) { return s.outgoing(unread, link) }

func (s *Store) outgoing(list bucket, link string) ([]DeliveryKey, error) {
	return query(s, func(tx *bolt.Tx) (all []DeliveryKey, _ error) {
		for key := range list.each(tx, LinkedID(link, ""), nil) {
			all = append(all, DeliveryKey{ownerOf(key), idOf(key)})
		}
		slices.SortStableFunc(all, func(a, b DeliveryKey) int { return cmp.Compare(a.ID, b.ID) })
		return all, nil
	})
}

// Withdraw refuses the messages that came over a link for sessions that the link no longer shares,
// unless their pointers have been handed over.
func (s *Store) Withdraw(link string, isUnshared func(session string) bool) error {
	waiting, err := query(s, func(tx *bolt.Tx) (all []DeliveryKey, _ error) {
		for _, list := range []bucket{queued, holds} {
			for key := range list.each(tx, "", nil) {
				delivery, _ := loadDelivery(tx, ownerOf(key), idOf(key)) // one that cannot be read has no sender
				neverHanded := delivery.Held || delivery.Reminders+delivery.Retries == 0
				if from, _ := SplitID(delivery.From); from == link && neverHanded && isUnshared(ownerOf(key)) {
					all = append(all, DeliveryKey{ownerOf(key), idOf(key)})
				}
			}
		}
		return all, nil
	})
	if err != nil {
		return err
	}
	return updateEach(s, waiting, func(tx *bolt.Tx, out DeliveryKey) error {
		key := listKey(out.To, out.ID)
		if queued.get(tx, key) == nil && holds.get(tx, key) == nil {
			return nil // it was handed over or read in the meantime
		}
		return s.noteReportedState(tx, out, ReportedState{State: api.Refused, Reason: api.NoRecipient})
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
	delivery.There = reported
	key := listKey(out.To, out.ID)
	err = errors.Join(received.put(tx, key, delivery), queued.in(tx).Delete(key), s.endHold(tx, out.To, out.ID))
	if from, _ := SplitID(delivery.From); from != "" && reported.Failed() { // its asker's own machine gives the notice
		err = errors.Join(err, asks.in(tx).Delete(key))
	}
	switch {
	case reported.IsFinal():
		return errors.Join(err, unread.in(tx).Delete(key))
	case delivery.Held: // it had crossed before it was held here, and its receipt came late
		return errors.Join(err, unread.in(tx).Put(key, []byte{}))
	}
	return err
}

// ForgetIncoming drops what is known of a link's messages, once the link is gone.
func (s *Store) ForgetIncoming(link string) error {
	return s.update(func(tx *bolt.Tx) error {
		var known []entry
		for key := range arrivals.each(tx, LinkedID(link, ""), nil) {
			known = append(known, entry{bucket: arrivals, key: key})
		}
		return deleteEntries(tx, known)
	})
}

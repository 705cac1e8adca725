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

// arrivals is made when a link first needs it: link, a colon, the sender's ref → Arrival.
const arrivals bucket = "arrivals"

// Origin is where a message from another machine came from.
type Origin struct {
	Link    string    `json:"link"`
	Ref     string    `json:"ref"`     // the sender's name for it
	Written time.Time `json:"written"` // when it was sent there, by this machine's clock
	// Trusted is set if the link's level was all, so that a claim to be a person counts for a task.
	Trusted bool `json:"trusted,omitempty"`
}

// Incoming is what became of a message from another machine. It outlives the message, so that a
// resend is never taken for a new one.
type Incoming struct {
	Message uint64     `json:"message,omitempty"` // its id, if it was let in
	State   api.State  `json:"state,omitempty"`   // otherwise: declined or refused
	Reason  api.Reason `json:"reason,omitempty"`
}

// LinkedID is the id here of what the other end of a link knows by an id of its own.
func LinkedID(link, id string) string { return link + ":" + id }

// SplitID is the reverse of LinkedID. The link is empty for an agent of this machine.
func SplitID(linked string) (link, id string) {
	if link, id, found := strings.Cut(linked, ":"); found {
		return link, id
	}
	return "", linked
}

// Link names the machine that a party is on, or is empty for this one.
func (p Identity) Link() string {
	link, _ := SplitID(p.ID)
	return link
}

// Incoming returns what became of a message that came over a link.
func (s *Store) Incoming(link, ref string) (Incoming, error) {
	return lookUp[Incoming](s, arrivals, []byte(LinkedID(link, ref)))
}

// settle notes an arrival.
func settle(tx *bolt.Tx, origin Origin, arrival Incoming) error {
	return arrivals.put(tx, []byte(LinkedID(origin.Link, origin.Ref)), arrival)
}

// TurnAway notes that a message was refused or declined.
func (s *Store) TurnAway(origin Origin, state api.State, reason api.Reason) error {
	return s.Update(func(tx *bolt.Tx) error { return settle(tx, origin, Incoming{State: state, Reason: reason}) })
}

// Unsent lists what the other end of a link has yet to store, in the order of sending.
func (s *Store) Unsent(link string) ([]DeliveryKey, error) { return s.outgoing(queued, link) }

// UnreadThere lists what has yet to be read at the other end of a link, in the order of sending.
func (s *Store) UnreadThere(link string) ([]DeliveryKey, error) { return s.outgoing(unread, link) }

func (s *Store) outgoing(list bucket, link string) ([]DeliveryKey, error) {
	return view(s, func(tx *bolt.Tx) (all []DeliveryKey, _ error) {
		for key := range list.each(tx, LinkedID(link, ""), nil) {
			all = append(all, DeliveryKey{ownerOf(key), idOf(key)})
		}
		slices.SortStableFunc(all, func(a, b DeliveryKey) int { return cmp.Compare(a.ID, b.ID) })
		return all, nil
	})
}

// Withdraw refuses what came over a link for the sessions that it leaves out, and has never been
// handed to them.
func (s *Store) Withdraw(link string, leavesOut func(session string) bool) error {
	waiting, err := view(s, func(tx *bolt.Tx) (all []DeliveryKey, _ error) {
		for _, list := range []bucket{queued, holds} {
			for key := range list.each(tx, "", nil) {
				delivery, _ := loadDelivery(tx, ownerOf(key), idOf(key)) // one that cannot be read has no sender
				isUntold := delivery.Held || delivery.Reminders+delivery.Retries == 0
				if from, _ := SplitID(delivery.From); from == link && isUntold && leavesOut(ownerOf(key)) {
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

// ReportedState is what another machine has said of a message, or why this one will never hand it over.
type ReportedState struct {
	State  api.State  `json:"state"`
	Reason api.Reason `json:"reason,omitempty"`
}

// Failed reports whether the message will never reach its recipient.
func (f ReportedState) Failed() bool { return f.State == api.Refused || f.State == api.Declined }

// IsFinal reports whether no later word can change the fate.
func (f ReportedState) IsFinal() bool { return f.Failed() || f.State == api.Read }

// NoteReportedStates records how far messages have come on another machine. None of them is sent again.
func (s *Store) NoteReportedStates(fates map[DeliveryKey]ReportedState) error {
	return updateEach(s, slices.Collect(maps.Keys(fates)), func(tx *bolt.Tx, out DeliveryKey) error {
		return s.noteReportedState(tx, out, fates[out])
	})
}

func (s *Store) noteReportedState(tx *bolt.Tx, out DeliveryKey, fate ReportedState) error {
	s.publish(tx, Advanced, out.To, out.ID)
	delivery, err := loadDelivery(tx, out.To, out.ID)
	if err != nil || delivery.There.IsFinal() {
		return nil // expired, or settled
	}
	delivery.There = fate
	key := listKey(out.To, out.ID)
	err = errors.Join(received.put(tx, key, delivery), queued.in(tx).Delete(key), s.endHold(tx, out.To, out.ID))
	if from, _ := SplitID(delivery.From); from != "" && fate.Failed() { // its asker's own machine gives the notice
		err = errors.Join(err, asks.in(tx).Delete(key))
	}
	switch {
	case fate.IsFinal():
		return errors.Join(err, unread.in(tx).Delete(key))
	case delivery.Held: // it had crossed before it was held here, and its receipt came late
		return errors.Join(err, unread.in(tx).Put(key, []byte{}))
	}
	return err
}

// ForgetIncoming drops what is known of a link's messages, once the link is gone.
func (s *Store) ForgetIncoming(link string) error {
	return s.Update(func(tx *bolt.Tx) error {
		var known []entry
		for key := range arrivals.each(tx, LinkedID(link, ""), nil) {
			known = append(known, entry{bucket: arrivals, key: key})
		}
		return deleteEntries(tx, known)
	})
}

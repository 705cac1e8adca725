package store

import (
	"cmp"
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// linkRecord is what the store must know of a link, even once its config is gone.
type linkRecord struct {
	Accept api.Accept `json:"accept,omitempty"` // the level that was last applied to the waiting messages
	// UnsentFrom is an id from which on no message has been offered to the other end. It is 0 while a
	// connection sends, and after a relay was killed meanwhile.
	UnsentFrom uint64 `json:"unsentFrom,omitempty"`
}

// loadLink returns the zero value, which assumes the least, for a record that is missing or unreadable.
func loadLink(tx *bolt.Tx, link string) linkRecord {
	record, _ := decode[linkRecord](links.get(tx, []byte(link)))
	return record
}

// editLink writes only if the edit changes the record.
func (s *Store) editLink(link string, edit func(*bolt.Tx, linkRecord) linkRecord) error {
	isSame, err := query(s, func(tx *bolt.Tx) (bool, error) {
		record := loadLink(tx, link)
		return edit(tx, record) == record, nil
	})
	if err != nil || isSame {
		return err
	}
	return s.update(func(tx *bolt.Tx) error { return links.put(tx, []byte(link), edit(tx, loadLink(tx, link))) })
}

// AppliedLevel returns what SetAppliedLevel last stored for a link, or "".
func (s *Store) AppliedLevel(link string) (api.Accept, error) {
	return query(s, func(tx *bolt.Tx) (api.Accept, error) { return loadLink(tx, link).Accept, nil })
}

// SetAppliedLevel notes that no message waits for a session that a link's level would hold.
func (s *Store) SetAppliedLevel(link string, level api.Accept) error {
	return s.editLink(link, func(_ *bolt.Tx, record linkRecord) linkRecord {
		record.Accept = level
		return record
	})
}

// noteAdmitted raises a link's applied level to the one that a new message needed. The config may have
// been raised just before, and a relay that is killed now must still notice if it is lowered again.
func noteAdmitted(tx *bolt.Tx, origin Origin) error {
	record := loadLink(tx, origin.Link)
	if record.Accept == "" || record.Accept.Covers(origin.Needs) {
		return nil
	}
	record.Accept = origin.Needs
	return links.put(tx, []byte(origin.Link), record)
}

// SetSending notes that a connection is about to offer messages to the other end, or has stopped.
func (s *Store) SetSending(link string, isSending bool) error {
	return s.editLink(link, func(tx *bolt.Tx, record linkRecord) linkRecord {
		if record.UnsentFrom = cmp.Or(record.UnsentFrom, messages.in(tx).Sequence()+1); isSending {
			record.UnsentFrom = 0
		}
		return record
	})
}

// mayHaveCrossed reports whether another machine may have a message. The lack of a state report does
// not show that it has not, since the report may have been lost.
func mayHaveCrossed(tx *bolt.Tx, d Delivery) bool { return !d.Held && mayHaveBeenOffered(tx, d) }

// mayHaveBeenOffered is also true of a held message, which a reconnect can hold after it was first offered.
func mayHaveBeenOffered(tx *bolt.Tx, d Delivery) bool {
	link, _ := SplitID(d.To)
	unsentFrom := loadLink(tx, link).UnsentFrom
	return link != "" && d.There.State != api.Kept && (unsentFrom == 0 || d.ID < unsentFrom)
}

// UnreadFrom returns the messages from a link that wait for a session, and that no person here has
// approved. It leaves out their text.
func (s *Store) UnreadFrom(link string) ([]Message, error) {
	return query(s, func(tx *bolt.Tx) ([]Message, error) { return unreadFrom(tx, link) })
}

func unreadFrom(tx *bolt.Tx, link string) (found []Message, _ error) {
	for key := range unread.each(tx, "", nil) {
		delivery, _ := loadListed(tx, key) // one that cannot be read has no sender
		if from, _ := SplitID(delivery.From); from != link || !delivery.ToSession {
			continue
		}
		m, err := loadMessage(tx, delivery.ID)
		if err != nil {
			return nil, err
		}
		if m.Text = ""; m.Origin != nil && (m.Origin.Needs != "" || delivery.Pass != Approved) {
			found = append(found, m)
		}
	}
	return found, nil
}

// Withdraw refuses the messages that came over a link for sessions that the link no longer shares,
// unless their pointers have been handed over.
func (s *Store) Withdraw(link string, isUnshared func(session string) bool) error {
	waiting, err := query(s, func(tx *bolt.Tx) (all []DeliveryKey, _ error) {
		for _, list := range []bucket{queued, holds} {
			for key := range list.each(tx, "", nil) {
				delivery, _ := loadListed(tx, key) // one that cannot be read has no sender
				neverHanded := delivery.Held || delivery.Reminders+delivery.Retries == 0
				if from, _ := SplitID(delivery.From); from == link && neverHanded && isUnshared(ownerOf(key)) {
					all = append(all, deliveryKeyOf(key))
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

// CloseLink ends all that waits on a link that is gone: what has not been read there, what waits for
// approval, and what came over it that no session has read and no person has approved.
func (s *Store) CloseLink(link string) error {
	type remains struct {
		waiting  []DeliveryKey
		arrivals []entry
	}
	left, err := query(s, func(tx *bolt.Tx) (left remains, _ error) {
		for key := range unread.each(tx, LinkedID(link, ""), nil) {
			left.waiting = append(left.waiting, deliveryKeyOf(key))
		}
		held, heldErr := allHeld(tx)
		for _, one := range held {
			if (Identity{ID: one.From}).Link() == link || (Identity{ID: one.To}).Link() == link {
				left.waiting = append(left.waiting, one.DeliveryKey)
			}
		}
		incoming, err := unreadFrom(tx, link)
		for _, m := range incoming {
			left.waiting = append(left.waiting, DeliveryKey{m.To[0].ID, m.ID})
		}
		for key := range arrivals.each(tx, LinkedID(link, ""), nil) {
			left.arrivals = append(left.arrivals, entry{bucket: arrivals, key: slices.Clone(key)})
		}
		return left, errors.Join(heldErr, err)
	})
	if err != nil || len(left.waiting)+len(left.arrivals) == 0 {
		return err
	}
	return s.update(func(tx *bolt.Tx) (err error) {
		for _, key := range left.waiting {
			if delivery, _ := loadDelivery(tx, key.To, key.ID); delivery.Unread { // it may have been read in the meantime
				err = errors.Join(err, s.noteReportedState(tx, key, ReportedState{api.Refused, api.LinkRemoved}))
			}
		}
		return errors.Join(err, deleteEntries(tx, left.arrivals))
	})
}

package store

import (
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// PassOnKept gives the unread messages that were sent to an ended session with --later, or all of
// them, to the session that has taken over its role. For an agent on another machine, it sends again those that
// were kept here because that machine had never heard of their recipient.
func (s *Store) PassOnKept(from string, heir Identity, all bool) error {
	kept, err := query(s, func(tx *bolt.Tx) (ids []uint64, _ error) {
		for id := range unread.ids(tx, from, 0) {
			m, err := loadMessage(tx, id)
			if err != nil {
				return nil, err
			}
			isKept := m.Later || all && m.Purpose != api.PurposeNotice
			if heir.Link() != "" {
				delivery, _ := loadDelivery(tx, from, id) // one that cannot be read stays
				isKept = delivery.There.State == api.Kept
			}
			if _, hasIt := m.Recipient(heir.ID); isKept && !hasIt {
				ids = append(ids, m.ID)
			}
		}
		return ids, nil
	})
	if err != nil {
		return err
	}
	return updateEach(s, kept, func(tx *bolt.Tx, id uint64) error { return s.readdress(tx, id, from, heir) })
}

// readdress makes the heir's delivery anew. So it leaves one that has been cancelled, held, read or
// deleted since the caller looked.
func (s *Store) readdress(tx *bolt.Tx, id uint64, from string, heir Identity) error {
	if unread.get(tx, listKey(from, id)) == nil {
		return nil
	}
	m, err := loadMessage(tx, id)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(m.To, func(to Recipient) bool { return to.ID == from })
	was, err := loadDelivery(tx, from, id)
	if err != nil {
		return err
	}
	if was.Pass != Invited { // the heir invited nothing
		m.Passes = map[string]Pass{heir.ID: was.Pass}
	}
	stale := append(m.entriesFor(m.To[at]), entry{bucket: summaries, key: idKey(id / blockSize)})
	if err := deleteEntries(tx, stale); err != nil {
		return err
	}
	m.To[at].Identity = heir
	if heir.Link() != "" { // the other machine has refused the old ref for good
		m.To[at].Ref = NewID()
	}
	if err := putEntries(tx, m.entriesFor(m.To[at])); err != nil {
		return err
	}
	if err := editDelivery(tx, heir.ID, id, func(d *Delivery) { d.Shown = was.Shown }); err != nil {
		return err
	}
	s.publish(tx, Advanced, from, id)
	s.publish(tx, Queued, heir.ID, id)
	return messages.put(tx, idKey(id), m)
}

// Reassign notes that another machine has given a message to another agent than the one it was sent
// to. The delivery keeps its ref and its state. Reassign reports false if the message is gone, or
// was sent to that agent too.
func (s *Store) Reassign(out DeliveryKey, holder Identity) (isMoved bool, _ error) {
	err := s.update(func(tx *bolt.Tx) error {
		m, err := loadMessage(tx, out.ID)
		at := slices.IndexFunc(m.To, func(to Recipient) bool { return to.ID == out.To })
		if _, hasIt := m.Recipient(holder.ID); at < 0 || hasIt {
			isMoved = at < 0 && hasIt // since the caller looked
			return nil
		}
		isMoved = true
		m.To[at].Identity = holder
		before, after := listKey(out.To, out.ID), listKey(holder.ID, out.ID)
		for _, list := range []bucket{received, unread, queued, asks, owed, holds, untold, cancels} {
			if value := list.get(tx, before); value != nil {
				err = errors.Join(err, list.in(tx).Put(after, slices.Clone(value)), list.in(tx).Delete(before))
			}
		}
		s.publish(tx, Advanced, out.To, out.ID)
		s.publish(tx, Advanced, holder.ID, out.ID)
		return errors.Join(err, summaries.in(tx).Delete(idKey(out.ID/blockSize)), messages.put(tx, idKey(out.ID), m))
	})
	return isMoved && err == nil, err
}

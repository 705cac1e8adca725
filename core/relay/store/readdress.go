package store

import (
	"slices"

	bolt "go.etcd.io/bbolt"
)

// PassOnKept gives the unread messages that were sent to an ended session with --later to the
// session that has taken over its role.
func (s *Store) PassOnKept(from string, heir Identity) error {
	kept, err := query(s, func(tx *bolt.Tx) (ids []uint64, _ error) {
		for id := range unread.ids(tx, from, 0) {
			m, err := loadMessage(tx, id)
			if err != nil {
				return nil, err
			}
			if _, hasIt := m.Recipient(heir.ID); m.Later && !hasIt {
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

func (s *Store) readdress(tx *bolt.Tx, id uint64, from string, heir Identity) error {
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
	if err := putEntries(tx, m.entriesFor(m.To[at])); err != nil {
		return err
	}
	s.publish(tx, Advanced, from, id)
	s.publish(tx, Queued, heir.ID, id)
	return messages.put(tx, idKey(id), m)
}

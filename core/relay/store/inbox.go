package store

import (
	"iter"
	"math"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// Inbox is Unread, and adds what others have sent to the reader's labels, unless the reader has seen it.
// Only the user has labels: the names that they have given with --as.
func (s *Store) Inbox(reader string, labels []string, after uint64) ([]Message, error) {
	page, _, err := s.page(math.MaxInt, func(tx *bolt.Tx) iter.Seq[uint64] {
		ids := slices.Collect(unread.ids(tx, reader, after))
		for _, label := range labels {
			for id := range unread.ids(tx, label, after) {
				delivery, err := loadDelivery(tx, label, id)
				hasOwnCopy := received.get(tx, listKey(reader, id)) != nil
				if err == nil && !delivery.SeenByUser && delivery.From != reader && !hasOwnCopy {
					ids = append(ids, id)
				}
			}
		}
		slices.Sort(ids)
		return slices.Values(slices.Compact(ids))
	})
	return page, err
}

// MarkSeenByUser takes messages for the user's labels out of their Inbox. They stay unread for the labels
// themselves, since a script may yet fetch its own.
func (s *Store) MarkSeenByUser(labels []string, ids ...uint64) error {
	waiting, err := query(s, func(tx *bolt.Tx) (all []DeliveryKey, _ error) {
		for _, label := range labels {
			for _, id := range ids {
				if unread.get(tx, listKey(label, id)) != nil {
					all = append(all, DeliveryKey{label, id})
				}
			}
		}
		return all, nil
	})
	if err != nil {
		return err
	}
	return updateEach(s, waiting, func(tx *bolt.Tx, key DeliveryKey) error {
		s.publish(tx, Advanced, key.To, key.ID)
		return editDelivery(tx, key.To, key.ID, func(d *Delivery) { d.SeenByUser = true })
	})
}

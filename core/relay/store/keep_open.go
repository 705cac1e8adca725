package store

import (
	bolt "go.etcd.io/bbolt"
)

// KeepOpen makes a message that was sent with --wait a question like one sent with --ask, so that it
// stays open while nobody waits. It leaves out the recipients who have answered, or never will.
func (s *Store) KeepOpen(id uint64) error {
	return s.update(func(tx *bolt.Tx) error {
		m, err := loadMessage(tx, id)
		if err != nil || m.Ask || !m.WantsAnswer() {
			return err
		}
		for _, to := range m.To {
			delivery, err := loadDelivery(tx, to.ID, id)
			if err != nil {
				return err
			}
			if delivery.Reply != 0 || delivery.There.Failed() || delivery.Unanswered || delivery.Closed {
				continue
			}
			m.Ask = true
			s.publish(tx, Advanced, to.ID, id)
			if err := asks.in(tx).Put(listKey(to.ID, id), []byte(delivery.From)); err != nil {
				return err
			}
		}
		return messages.put(tx, idKey(id), m)
	})
}

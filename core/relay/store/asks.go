package store

import (
	"errors"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// Asks returns each delivery whose sender wants an answer and has not had it, by recipient and then oldest first.
func (s *Store) Asks() (open []Delivery, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		return asks.in(tx).ForEach(func(key, _ []byte) error {
			delivery, err := loadDelivery(tx, ownerOf(key), idOf(key))
			open = append(open, delivery)
			return err
		})
	})
	return open, err
}

// CloseAsks takes asks off the list of those that are open, with no answer.
func (s *Store) CloseAsks(closing []Delivery) error {
	return updateEach(s, closing, func(tx *bolt.Tx, ask Delivery) error { return asks.in(tx).Delete(listKey(ask.To, ask.ID)) })
}

// AddNotice stores a notice together with what it tells of each ask, so that it is given once.
func (s *Store) AddNotice(notice *Message, told map[DeliveryKey]api.WaitReason) error {
	return s.update(func(tx *bolt.Tx) error {
		for ask, reason := range told {
			delivery, err := loadDelivery(tx, ask.To, ask.ID)
			if err != nil {
				return err
			}
			if delivery.Reply != 0 {
				return ErrAnswered
			}
			delivery.Noticed = append(delivery.Noticed, reason)
			if err := received.put(tx, listKey(ask.To, ask.ID), delivery); err != nil {
				return err
			}
			if delivery.There.Failed() { // no answer can come, and the asker now knows
				if err := asks.in(tx).Delete(listKey(ask.To, ask.ID)); err != nil {
					return err
				}
			}
		}
		return s.add(tx, notice)
	})
}

// ErrAnswered refuses a notice that an answer has overtaken.
var ErrAnswered = errors.New("the question has been answered")

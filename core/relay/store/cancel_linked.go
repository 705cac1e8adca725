package store

import (
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// cancelThere stops sending a message that another machine may have already. Its state stays as it is,
// since only that machine can say whether it was read.
func (s *Store) cancelThere(tx *bolt.Tx, d Delivery) (err error) {
	key := listKey(d.To, d.ID)
	s.publish(tx, Cancelling, d.To, d.ID)
	if d.Held {
		err = errors.Join(s.endHold(tx, d.To, d.ID), unread.in(tx).Put(key, []byte{}))
	}
	return errors.Join(err, queued.in(tx).Delete(key), cancels.in(tx).Put(key, []byte{}))
}

// Cancelling returns the deliveries over a link that have been cancelled, and that its other end has yet
// to confirm.
func (s *Store) Cancelling(link string) ([]Delivery, error) {
	return query(s, func(tx *bolt.Tx) (all []Delivery, _ error) {
		for key := range cancels.each(tx, LinkedID(link, ""), nil) {
			if delivery, err := loadListed(tx, key); err == nil { // it may have been deleted
				all = append(all, delivery)
			}
		}
		return all, nil
	})
}

// ConfirmCancels notes that another machine has nothing more to do about some messages.
func (s *Store) ConfirmCancels(settled []DeliveryKey) error {
	pending, err := query(s, func(tx *bolt.Tx) ([]DeliveryKey, error) {
		return slices.DeleteFunc(slices.Clone(settled), func(out DeliveryKey) bool { return cancels.get(tx, listKey(out.To, out.ID)) == nil }), nil
	})
	if err != nil {
		return err
	}
	return updateEach(s, pending, func(tx *bolt.Tx, out DeliveryKey) error {
		s.publish(tx, Advanced, out.To, out.ID)
		return cancels.in(tx).Delete(listKey(out.To, out.ID))
	})
}

// CancelIncoming cancels messages from a link at their sender's word. One that has not come is noted
// as cancelled, so that it is dropped if it does.
func (s *Store) CancelIncoming(link string, refs []string) error {
	return updateEach(s, refs, func(tx *bolt.Tx, ref string) error {
		incoming, err := decode[Incoming](arrivals.get(tx, []byte(LinkedID(link, ref))))
		if errors.Is(err, ErrNotFound) {
			return putIncoming(tx, Origin{Link: link, Ref: ref}, Incoming{ReportedState: ReportedState{api.Cancelled, api.LostThere}})
		}
		m, loadErr := loadMessage(tx, incoming.Message)
		if err != nil || errors.Is(loadErr, ErrNotFound) { // it was refused, or has been deleted
			return err
		}
		if loadErr != nil {
			return loadErr
		}
		delivery, err := loadDelivery(tx, m.To[0].ID, m.ID)
		if err != nil || delivery.Closed { // each list repeats a cancel until it is confirmed
			return err
		}
		return s.cancel(tx, delivery, ReportedState{State: api.Cancelled})
	})
}

package store

import (
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// Untold returns the deliveries to other machines that have had a setback since their receipt, and
// whose senders have yet to hear of it. It leaves out the open questions, which have notices of their own.
func (s *Store) Untold() ([]Delivery, error) {
	return query(s, func(tx *bolt.Tx) (all []Delivery, _ error) {
		for key := range untold.each(tx, "", nil) {
			delivery, _ := loadListed(tx, key) // one that has been deleted has no setback
			delivery.DeliveryKey = deliveryKeyOf(key)
			all = append(all, delivery)
		}
		return all, nil
	})
}

// Setback returns the reason under which a sender is told that a message has failed on its way to another
// machine, or waits for approval there. It returns "" if neither is so.
func (d Delivery) Setback() api.Reason {
	switch to, _ := SplitID(d.To); {
	case to == "" || d.Reply != 0 || d.Closed:
	case d.There.Failed():
		return api.RecipientEnded
	case d.There.State == api.Held && d.There.Reason == api.ForApproval && !slices.Contains(d.Noticed, api.OnHold):
		return api.OnHold
	}
	return ""
}

// noteUntold keeps the list that Untold returns up to date with a delivery's new state.
func noteUntold(tx *bolt.Tx, d Delivery) error {
	reason := d.Setback()
	if reason == "" || d.Asked && !slices.Contains(d.Noticed, reason) {
		return untold.in(tx).Delete(listKey(d.To, d.ID))
	}
	return untold.in(tx).Put(listKey(d.To, d.ID), []byte{})
}

// MarkTold takes deliveries off the list that Untold returns, unless their state has changed since
// the caller looked. It stores the notice that tells of them, if there is one.
func (s *Store) MarkTold(notice *Message, told ...Delivery) error {
	return s.update(func(tx *bolt.Tx) (err error) {
		for _, was := range told {
			key := listKey(was.To, was.ID)
			now, loadErr := loadDelivery(tx, was.To, was.ID)
			if loadErr != nil || now.There == was.There {
				err = errors.Join(err, untold.in(tx).Delete(key))
			}
			if reason := was.Setback(); loadErr == nil && reason == api.OnHold { // a hold is told of once, however often it is reported
				s.publish(tx, Advanced, was.To, was.ID)
				now.Noticed = append(now.Noticed, reason)
				err = errors.Join(err, received.put(tx, key, now))
			}
		}
		if notice == nil {
			return err
		}
		return errors.Join(err, s.add(tx, notice))
	})
}

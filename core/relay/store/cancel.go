package store

import (
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// Cancel withdraws a message from each recipient who has not been shown it, and closes its question
// for all of them. It reports whether a question was open, and in that case also stores the notice, if
// one is given.
//
// A read marks the delivery before it lets the text go, and then checks that the message was not
// withdrawn. So whichever of the two transactions comes first decides, and both see the same result.
func (s *Store) Cancel(id uint64, notice *Message) (wasOpen bool, _ error) {
	err := s.update(func(tx *bolt.Tx) error {
		m, err := loadMessage(tx, id)
		if err != nil {
			return err
		}
		for _, to := range m.To {
			delivery, err := loadDelivery(tx, to.ID, id)
			if err != nil {
				return err
			}
			wasOpen = wasOpen || delivery.isOpenQuestion()
			cancelled := ReportedState{State: api.Cancelled}
			if m.Origin != nil { // its sender did not cancel it, and must hear that no answer comes
				cancelled.Reason = api.DeclinedHere
				delivery.Unanswered = delivery.Unanswered || delivery.Owed
			}
			if err := s.cancel(tx, delivery, cancelled); err != nil {
				return err
			}
		}
		if !wasOpen || notice == nil {
			return nil
		}
		return errors.Join(s.insert(tx, notice), editDelivery(tx, notice.To[0].ID, notice.ID, func(d *Delivery) { d.IsAnswer = true }))
	})
	return wasOpen, err
}

func (d Delivery) isOpenQuestion() bool {
	return !d.Closed && (d.Asked || d.Wanted || d.WantsAnswer && d.Reply == 0 && !d.There.Failed())
}

func (s *Store) cancel(tx *bolt.Tx, d Delivery, cancelled ReportedState) error {
	key := listKey(d.To, d.ID)
	s.publish(tx, Advanced, d.To, d.ID)
	if d.FYI { // the FYIs that its pointer would have brought need another
		s.publish(tx, Queued, d.To, 0)
	}
	isOver := d.There.Failed() || d.Closed && !d.Unread || d.Reply != 0 && !d.AskedBack
	d.Closed = true
	d.AskedBack, d.Wanted = false, false
	if err := errors.Join(received.put(tx, key, d), asks.in(tx).Delete(key), stopOwing(tx, d)); err != nil {
		return err
	}
	switch {
	case !isOver && mayHaveBeenOffered(tx, d):
		return s.cancelThere(tx, d)
	case !d.Unread:
		return nil
	case d.Shown, d.Reply != 0: // too late, but its pointer need not come again, and there is nothing left to approve
		return errors.Join(s.endHold(tx, d.To, d.ID), s.markRead(tx, d.To, d.ID))
	}
	return s.noteReportedState(tx, d.DeliveryKey, cancelled)
}

// NoteShown is for messages whose text is about to go to one of some recipients, and that will be marked
// read only once it has arrived. From now on they cannot be withdrawn from those recipients. It returns the
// messages that have not been withdrawn already.
func (s *Store) NoteShown(recipients []string, messages ...Message) ([]Message, error) {
	isShown := map[uint64]bool{}
	err := updateEach(s, messages, func(tx *bolt.Tx, m Message) error {
		isShown[m.ID] = false // the change is run again if another write of its batch fails
		for _, recipient := range recipients {
			delivery, err := loadDelivery(tx, recipient, m.ID)
			if errors.Is(err, ErrNotFound) || delivery.IsWithheld() {
				continue
			}
			delivery.Shown, isShown[m.ID] = true, true
			s.publish(tx, Advanced, recipient, m.ID)
			if err := errors.Join(err, received.put(tx, listKey(recipient, m.ID), delivery)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(messages), func(m Message) bool { return !isShown[m.ID] }), nil
}

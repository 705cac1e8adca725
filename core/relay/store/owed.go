package store

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Owed returns the questions that sessions of this machine have read and not answered, by recipient
// and then oldest first. A question leaves this list with its answer, or with GiveUp. Callers share the
// slice, and must not change it.
func (s *Store) Owed() ([]Delivery, error) { return s.owedCache.current(s, owed) }

// noteFirstRead dates a session's read of a message. From then on the session owes any answer that
// the message wants.
func (s *Store) noteFirstRead(tx *bolt.Tx, agent string, id uint64) error {
	key := listKey(agent, id)
	delivery, err := loadDelivery(tx, agent, id)
	if err != nil || !delivery.ToSession || unread.get(tx, key) == nil {
		return nil //nolint:nilerr // an id that names no delivery has nothing to mark
	}
	delivery.ReadAt = time.Now().UTC()
	if delivery.WantsAnswer && delivery.Reply == 0 && !delivery.Closed {
		s.publish(tx, Owing, agent, id)
		err = owed.in(tx).Put(key, []byte{})
	}
	return errors.Join(err, received.put(tx, key, delivery))
}

// stopOwing takes a question off the list that Owed returns, and takes back its reminder if that is
// still unread.
func stopOwing(tx *bolt.Tx, question Delivery) error {
	reminder := listKey(question.To, question.Reminder)
	return errors.Join(owed.in(tx).Delete(listKey(question.To, question.ID)), queued.in(tx).Delete(reminder), unread.in(tx).Delete(reminder))
}

// PassTurn notes that a turn which ended at some time calls for no action on a question. See
// Delivery.Delegated for delegated.
func (s *Store) PassTurn(question DeliveryKey, ended time.Time, delegated bool) error {
	return s.editOwed(question, func(_ *bolt.Tx, d *Delivery) error {
		d.TurnsSeen, d.Delegated = ended, delegated
		return nil
	})
}

// AddReminder notes a turn as PassTurn does, and stores the one notice that reminds a session of the question.
func (s *Store) AddReminder(question DeliveryKey, ended time.Time, notice Message) error {
	return s.editOwed(question, func(tx *bolt.Tx, d *Delivery) error {
		err := s.insert(tx, &notice)
		d.TurnsSeen, d.Delegated, d.Reminder = ended, false, notice.ID
		return err
	})
}

// GiveUp notes that nothing will make a session answer a question. A late reply still counts.
func (s *Store) GiveUp(question DeliveryKey) error {
	return s.editOwed(question, func(tx *bolt.Tx, d *Delivery) error {
		d.Unanswered = true
		return stopOwing(tx, *d)
	})
}

// ForgetOwed takes a question off the list that Owed returns, and tells nobody.
func (s *Store) ForgetOwed(question DeliveryKey) error {
	return s.editOwed(question, func(tx *bolt.Tx, d *Delivery) error { return stopOwing(tx, *d) })
}

// editOwed does nothing to a question that has been answered since the caller looked.
func (s *Store) editOwed(question DeliveryKey, edit func(*bolt.Tx, *Delivery) error) error {
	return s.update(func(tx *bolt.Tx) error {
		delivery, err := loadDelivery(tx, question.To, question.ID)
		if err != nil || !delivery.Owed {
			return err
		}
		s.publish(tx, Advanced, question.To, question.ID)
		if err := edit(tx, &delivery); err != nil {
			return err
		}
		return received.put(tx, listKey(question.To, question.ID), delivery)
	})
}

package store

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// pruneBatch bounds the memory that one transaction takes.
const pruneBatch = 1000

// Prune deletes the messages sent before a time, with their attachments, but none that a recipient
// has yet to read or answer. Then it tidies the store.
func (s *Store) Prune(before time.Time) error {
	old, err := s.SentBefore(before)
	if err != nil {
		return err
	}
	if _, err := inBatches(s.update, old, true, s.deleteMessage); err != nil {
		return err
	}
	return s.Tidy()
}

// Tidy deletes no message. It removes the files that belong to none, and shrinks the store.
func (s *Store) Tidy() error {
	return errors.Join(s.removeOrphans(), s.addSummaries(), s.compact())
}

// SentBefore looks at every message, because a wrong clock puts dates out of order. One that is
// dated in the future is at least as old as the message that was stored after it.
func (s *Store) SentBefore(before time.Time) (ids IDSet, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		now := time.Now()
		next := now
		cursor := messages.in(tx).Cursor()
		for key, data := cursor.Last(); key != nil; key, data = cursor.Prev() {
			sent, ok := sentAt(data)
			if !ok || sent.After(now) {
				sent = next
			}
			if ok && sent.Before(before) {
				ids.Add(idOf(key))
			}
			next = sent
		}
		return nil
	})
	return ids, err
}

// eachStored calls visit with each of some messages, except those that have been deleted.
func eachStored(tx *bolt.Tx, ids []uint64, visit func(Message) error) error {
	for _, id := range ids {
		m, err := loadMessage(tx, id)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err == nil {
			err = visit(m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// deleteMessage removes a message, and every entry that names it as something to hand over, read,
// approve or answer. It leaves the attachments' files.
func (s *Store) deleteMessage(tx *bolt.Tx, m Message) (err error) {
	stale := append(m.entries(), entry{bucket: messages, key: idKey(m.ID)}, entry{bucket: summaries, key: idKey(m.ID / blockSize)})
	for _, to := range m.To {
		delivery, _ := loadDelivery(tx, to.ID, m.ID) // one that cannot be read goes too
		delivery.DeliveryKey = DeliveryKey{to.ID, m.ID}
		err = errors.Join(err, stopOwing(tx, delivery), s.endHold(tx, to.ID, m.ID), noteNeverRead(tx, m, delivery), keepCancel(tx, to, m.ID))
		stale = append(stale, entry{bucket: asks, key: listKey(to.ID, m.ID)}, entry{bucket: untold, key: listKey(to.ID, m.ID)})
		if !hasFinished(delivery) {
			s.publish(tx, Advanced, to.ID, m.ID)
		}
		if delivery.FYI && delivery.Unread { // the FYIs that its pointer would have brought need another
			s.publish(tx, Queued, to.ID, 0)
		}
	}
	return errors.Join(err, forgetCauses(tx, m.ID), deleteEntries(tx, stale))
}

// noteNeverRead keeps what to tell another machine of its message, if that is deleted without having
// been read. Otherwise a deleted message is reported as read.
func noteNeverRead(tx *bolt.Tx, m Message, delivery Delivery) error {
	switch {
	case m.Origin == nil:
	case delivery.There.Failed():
		return putIncoming(tx, *m.Origin, Incoming{ReportedState: delivery.There})
	case delivery.Unread && !delivery.Shown && delivery.Reply == 0:
		return putIncoming(tx, *m.Origin, Incoming{ReportedState: ReportedState{State: api.Declined}})
	}
	return nil
}

// isFinished reports whether every recipient has finished with a message.
func isFinished(tx *bolt.Tx, m Message) bool {
	for _, to := range m.To {
		if delivery, err := loadDelivery(tx, to.ID, m.ID); err != nil || !hasFinished(delivery) {
			return false
		}
	}
	return true
}

// hasFinished reports whether a recipient has read all of a message, and owes no answer to it.
// A message that is held, or has yet to cross a link, is unread.
func hasFinished(d Delivery) bool {
	return !d.Unread && d.Pages.Read() == len(d.Pages) && !d.Asked && !d.Owed && !d.Wanted
}

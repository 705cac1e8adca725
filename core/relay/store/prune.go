package store

import (
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// pruneBatch bounds the memory that one transaction takes.
const pruneBatch = 1000

// Prune deletes the messages sent before a time, with their attachments, but none that a recipient
// has yet to read or answer. Then it tidies the store.
func (s *Store) Prune(before time.Time) error {
	old, err := s.sentBefore(before)
	if err != nil {
		return err
	}
	if err := updateInBatches(s, old, pruneBatch, deleteIfFinished); err != nil {
		return err
	}
	return s.Tidy()
}

// Tidy deletes no message. It removes the files that belong to none, and shrinks the store.
func (s *Store) Tidy() error {
	return errors.Join(s.removeOrphans(), s.addSummaries(), s.compact())
}

// sentBefore looks at every message, because a wrong clock puts dates out of order. One that is
// dated in the future is at least as old as the message that was stored after it.
func (s *Store) sentBefore(before time.Time) (ids []uint64, err error) {
	now := time.Now()
	err = s.view(func(tx *bolt.Tx) error {
		next := now
		cursor := messages.in(tx).Cursor()
		for key, data := cursor.Last(); key != nil; key, data = cursor.Prev() {
			sent, ok := sentAt(data)
			if !ok || sent.After(now) {
				sent = next
			}
			if ok && sent.Before(before) {
				ids = append(ids, idOf(key))
			}
			next = sent
		}
		return nil
	})
	slices.Reverse(ids) // the oldest go first, should the relay be stopped half way
	return ids, err
}

func deleteIfFinished(tx *bolt.Tx, id uint64) error {
	message, err := loadMessage(tx, id)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(message.To, func(to Recipient) bool { return !hasFinished(tx, to.ID, id) }) {
		return nil
	}
	own := []entry{{bucket: messages, key: idKey(id)}, {bucket: summaries, key: idKey(id / blockSize)}}
	return errors.Join(forgetCauses(tx, id), deleteEntries(tx, append(message.entries(), own...)))
}

// hasFinished reports whether a recipient has read all of a message, and owes no answer to it.
// A message that is held, or has yet to cross a link, is unread.
func hasFinished(tx *bolt.Tx, recipient string, id uint64) bool {
	delivery, err := loadDelivery(tx, recipient, id)
	return err == nil && !delivery.Unread && delivery.Pages.Read() == len(delivery.Pages) && !delivery.Asked && !delivery.Owed
}

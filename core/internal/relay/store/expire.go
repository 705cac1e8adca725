package store

import (
	"bytes"
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// pruneBatch bounds the memory that one transaction takes.
const pruneBatch = 1000

// Prune deletes the messages sent before a time, with their attachments, and shrinks the file.
func (s *Store) Prune(before time.Time) error {
	expired, err := s.sentBefore(before)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(expired, pruneBatch) {
		if err := s.db.Update(func(tx *bolt.Tx) error { return deleteMessages(tx, batch) }); err != nil {
			return err
		}
	}
	return errors.Join(s.removeOrphans(), s.db.compact())
}

// sentBefore looks at every message, because a wrong clock puts dates out of order. One that is
// dated in the future is at least as old as the message that was stored after it.
func (s *Store) sentBefore(before time.Time) (keys [][]byte, err error) {
	now := time.Now()
	err = s.db.View(func(tx *bolt.Tx) error {
		defer releasePages(tx)
		next := now
		cursor := messages.in(tx).Cursor()
		for key, data := cursor.Last(); key != nil; key, data = cursor.Prev() {
			sent, ok := sentAt(data)
			if !ok || sent.After(now) {
				sent = next
			}
			if ok && sent.Before(before) {
				keys = append(keys, bytes.Clone(key))
			}
			next = sent
		}
		return nil
	})
	slices.Reverse(keys) // the oldest go first, should the relay be stopped half way
	return keys, err
}

// sentAt finds a message's date without reading its text, which comes earlier and may be a
// megabyte. No string can hold the key, as quotes in strings are escaped.
func sentAt(message []byte) (time.Time, bool) {
	const key = `,"sent":"`
	at := bytes.LastIndex(message, []byte(key))
	if at < 0 {
		return time.Time{}, false
	}
	date, _, _ := bytes.Cut(message[at+len(key):], []byte(`"`))
	sent, err := time.Parse(time.RFC3339Nano, string(date))
	return sent, err == nil
}

func deleteMessages(tx *bolt.Tx, keys [][]byte) error {
	for _, key := range keys {
		message, err := load(tx, key)
		if err != nil {
			return err
		}
		for _, entry := range message.entries() {
			err = errors.Join(err, entry.bucket.in(tx).Delete(entry.key))
		}
		if err := errors.Join(err, messages.in(tx).Delete(key)); err != nil {
			return err
		}
	}
	return nil
}

package store

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// maxPage bounds the text in one list of messages, give or take the last of them.
const maxPage = 8 << 20

// Unread returns the oldest of an agent's unread messages after an id: a page at most.
func (s *Store) Unread(agent string, after uint64) ([]Message, error) {
	return s.page(math.MaxInt, func(tx *bolt.Tx) iter.Seq[[]byte] { return unread.ids(tx, agent, after) })
}

// Queued returns the oldest messages whose pointers an agent has not been handed.
func (s *Store) Queued(agent string, limit int) ([]Message, error) {
	return s.page(limit, func(tx *bolt.Tx) iter.Seq[[]byte] { return queued.ids(tx, agent, 0) })
}

// Posts returns a channel's latest posts, oldest first: a page at most.
func (s *Store) Posts(channel string, limit int) ([]Message, error) {
	latest, _, err := s.PostsBefore(channel, 0, limit)
	return latest, err
}

// PostsBefore is Posts for those before an id, if that is not 0. It also reports whether the
// page was full before the limit was reached.
func (s *Store) PostsBefore(channel string, before uint64, limit int) (latest []Message, more bool, err error) {
	offered := 0
	latest, err = s.page(limit, func(tx *bolt.Tx) iter.Seq[[]byte] {
		return func(yield func([]byte) bool) {
			for id := range posts.backwards(tx, channel, before) {
				offered++
				if !yield(id) {
					return
				}
			}
		}
	})
	slices.Reverse(latest)
	return latest, len(latest) < min(offered, limit), err
}

// WithQueued returns the agents that have pointers to be handed.
func (s *Store) WithQueued() ([]string, error) { return s.owners(queued) }

// WithUnread returns the agents that have unread messages.
func (s *Store) WithUnread() ([]string, error) { return s.owners(unread) }

func (s *Store) owners(list bucket) (all []string, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		cursor := list.in(tx).Cursor()
		for key, _ := cursor.First(); key != nil; {
			owner, _, _ := bytes.Cut(key, []byte{0})
			all = append(all, string(owner))
			key, _ = cursor.Seek([]byte(string(owner) + "\x01"))
		}
		return nil
	})
	return all, err
}

// CountUnread returns how many messages an agent has not read.
func (s *Store) CountUnread(agent string) (count int, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		for range unread.ids(tx, agent, 0) {
			count++
		}
		return nil
	})
	return count, err
}

// MarkHanded notes that an agent has been handed the pointers to these messages.
func (s *Store) MarkHanded(agent string, ids ...uint64) error { return s.strike(agent, ids, queued) }

// MarkRead notes that an agent has read these messages.
func (s *Store) MarkRead(agent string, ids ...uint64) error {
	return s.strike(agent, ids, queued, unread)
}

func (s *Store) strike(agent string, ids []uint64, lists ...bucket) error {
	return s.update(func(tx *bolt.Tx) error {
		for _, list := range lists {
			for _, id := range ids {
				if err := list.in(tx).Delete(listKey(agent, id)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// ids yields the keys of the messages filed under owner, in the order of sending.
func (b bucket) ids(tx *bolt.Tx, owner string, after uint64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		cursor, prefix := b.in(tx).Cursor(), []byte(owner+"\x00")
		for key, _ := cursor.Seek(listKey(owner, after+1)); bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
			if !yield(key[len(prefix):]) {
				return
			}
		}
	}
}

// backwards yields the keys of the messages filed under owner and their values, newest first,
// starting before an id if that is not 0.
func (b bucket) backwards(tx *bolt.Tx, owner string, before uint64) iter.Seq2[[]byte, []byte] {
	return func(yield func(id, value []byte) bool) {
		cursor, prefix := b.in(tx).Cursor(), []byte(owner+"\x00")
		cursor.Seek(listKey(owner, cmp.Or(before, math.MaxUint64)))
		for key, value := cursor.Prev(); bytes.HasPrefix(key, prefix); key, value = cursor.Prev() {
			if !yield(key[len(prefix):], value) {
				return
			}
		}
	}
}

func (s *Store) page(limit int, ids func(*bolt.Tx) iter.Seq[[]byte]) (page []Message, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		size := 0
		for id := range ids(tx) {
			if len(page) >= limit || size >= maxPage {
				break
			}
			m, err := load(tx, id)
			if err != nil {
				return err
			}
			page, size = append(page, m), size+len(messages.in(tx).Get(id))
		}
		return nil
	})
	return page, err
}

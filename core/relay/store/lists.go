package store

import (
	"errors"
	"iter"
	"math"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// maxPage bounds the text in one list of messages, give or take the last of them.
const maxPage = 8 << 20

// Unread returns the oldest of an agent's unread messages after an id: a page at most.
func (s *Store) Unread(agent string, after uint64) ([]Message, error) {
	page, _, err := s.page(math.MaxInt, func(tx *bolt.Tx) iter.Seq[uint64] { return unread.ids(tx, agent, after) })
	return page, err
}

// PostsBefore returns a channel's latest posts before an id, if that is not 0, oldest first. It
// also reports whether the page was full before the limit was reached.
func (s *Store) PostsBefore(channel string, before uint64, limit int) (latest []Message, more bool, err error) {
	latest, more, err = s.page(limit, func(tx *bolt.Tx) iter.Seq[uint64] { return posts.backwards(tx, channel, before) })
	slices.Reverse(latest)
	return latest, more, err
}

// Queued returns the oldest wanted messages whose pointers an agent has not been handed.
func (s *Store) Queued(agent string, limit int, wanted func(Delivery) bool) ([]Message, error) {
	return s.oldestWanted(queued, agent, limit, wanted)
}

// UnreadFYIs returns the oldest of an agent's unread messages that wake nobody.
func (s *Store) UnreadFYIs(agent string, limit int) ([]Message, error) {
	return s.oldestWanted(unread, agent, limit, func(delivery Delivery) bool { return delivery.FYI })
}

func (s *Store) oldestWanted(list bucket, agent string, limit int, wanted func(Delivery) bool) ([]Message, error) {
	page, _, err := s.page(limit, func(tx *bolt.Tx) iter.Seq[uint64] {
		return func(yield func(uint64) bool) {
			for id := range list.ids(tx, agent, 0) {
				delivery, _ := loadDelivery(tx, agent, id) // loading the message reports any fault
				if wanted(delivery) && !yield(id) {
					return
				}
			}
		}
	})
	return page, err
}

// FirstQueued returns the id of the oldest message that has yet to wake an agent, or 0.
func (s *Store) FirstQueued(agent string) (uint64, error) {
	return query(s, func(tx *bolt.Tx) (uint64, error) {
		for id := range queued.ids(tx, agent, 0) {
			if delivery, err := loadDelivery(tx, agent, id); !delivery.FYI {
				return id, err
			}
		}
		return 0, nil
	})
}

// WithQueued returns the agents that have pointers to be handed.
func (s *Store) WithQueued() ([]string, error) { return s.owners(queued) }

// WithUnread returns the agents that have unread messages.
func (s *Store) WithUnread() ([]string, error) { return s.owners(unread) }

func (s *Store) owners(list bucket) ([]string, error) {
	return query(s, func(tx *bolt.Tx) (all []string, _ error) {
		cursor := list.in(tx).Cursor()
		for key, _ := cursor.First(); key != nil; {
			all = append(all, ownerOf(key))
			key, _ = cursor.Seek([]byte(ownerOf(key) + "\x01"))
		}
		return all, nil
	})
}

// CountUnread returns how many messages an agent has not read.
func (s *Store) CountUnread(agent string) (int, error) {
	return query(s, func(tx *bolt.Tx) (count int, _ error) {
		for range unread.ids(tx, agent, 0) {
			count++
		}
		return count, nil
	})
}

// MarkHanded notes that an agent has been handed the pointers to these messages.
func (s *Store) MarkHanded(agent string, ids ...uint64) error {
	return updateEach(s, ids, func(tx *bolt.Tx, id uint64) error {
		s.publish(tx, Advanced, agent, id)
		return queued.in(tx).Delete(listKey(agent, id))
	})
}

// MarkRead notes that an agent has read these messages.
func (s *Store) MarkRead(agent string, ids ...uint64) error {
	return updateEach(s, ids, func(tx *bolt.Tx, id uint64) error { return s.markRead(tx, agent, id) })
}

func (s *Store) markRead(tx *bolt.Tx, agent string, id uint64) error {
	s.publish(tx, Advanced, agent, id)
	return errors.Join(s.noteFirstRead(tx, agent, id), queued.in(tx).Delete(listKey(agent, id)), unread.in(tx).Delete(listKey(agent, id)))
}

// page loads messages up to a limit, and reports whether maxPage stopped it first.
func (s *Store) page(limit int, ids func(*bolt.Tx) iter.Seq[uint64]) (page []Message, full bool, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		size := 0
		for id := range ids(tx) {
			if len(page) >= limit || size >= maxPage {
				full = len(page) < limit
				break
			}
			data := messages.get(tx, idKey(id))
			m, err := decode[Message](data)
			if err != nil {
				return err
			}
			page = append(page, m)
			size += len(data)
		}
		return nil
	})
	return page, full, err
}

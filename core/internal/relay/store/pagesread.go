package store

import (
	"strings"

	bolt "go.etcd.io/bbolt"
)

// Pages has a character for each page of a long message, which says whether it has been read.
type Pages string

const (
	pageUnread = "-"
	pageRead   = "+"
)

// Read returns how many of the pages have been read.
func (p Pages) Read() int { return strings.Count(string(p), pageRead) }

// MarkPageRead notes that an agent has read one of a message's pages, counted from 1.
func (s *Store) MarkPageRead(agent string, id uint64, page, pages int) error {
	return s.Update(func(tx *bolt.Tx) error {
		delivery, err := loadDelivery(tx, agent, id)
		if err != nil {
			return err
		}
		if len(delivery.Pages) != pages {
			delivery.Pages = Pages(strings.Repeat(pageUnread, pages))
		}
		delivery.Pages = delivery.Pages[:page-1] + pageRead + delivery.Pages[page:]
		return received.put(tx, listKey(agent, id), delivery)
	})
}

package store

import (
	"cmp"
	"slices"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

// cacheLifetime bounds how long a change that published no event could go unseen.
const cacheLifetime = time.Minute

// listCache holds the decoded deliveries of one list, and reloads only those that events have named.
// The lists of questions are read at almost every event, and can have thousands of entries.
type listCache struct {
	mu      sync.Mutex
	changes *Listener
	loaded  time.Time
	all     []Delivery // in the bucket's order; it is replaced, never edited
}

func (c *listCache) current(s *Store, list bucket) (_ []Delivery, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changes == nil {
		c.changes = s.Events.Listen(func(e Event) bool { return e.Agent != "" && e.Message != 0 })
	}
	switch news := c.changes.Take(); {
	case len(news) == maxPending || time.Since(c.loaded) > cacheLifetime:
		c.loaded = time.Now()
		c.all, err = s.listed(list)
	case len(news) > 0:
		err = s.view(func(tx *bolt.Tx) error { return c.refresh(tx, list, news) })
	}
	if err != nil {
		c.loaded = time.Time{}
		return nil, err
	}
	return slices.Clip(c.all), nil
}

func (c *listCache) refresh(tx *bolt.Tx, list bucket, news News) error {
	isCopy := false
	for changed := range news {
		at, wasListed := slices.BinarySearchFunc(c.all, changed, func(d Delivery, key subject) int {
			return cmp.Or(cmp.Compare(d.To, key.agent), cmp.Compare(d.ID, key.message))
		})
		isListed := list.get(tx, listKey(changed.agent, changed.message)) != nil
		if !wasListed && !isListed {
			continue
		}
		if !isCopy {
			c.all, isCopy = append(make([]Delivery, 0, len(c.all)+len(news)), c.all...), true
		}
		delivery, err := loadDelivery(tx, changed.agent, changed.message)
		switch {
		case !isListed:
			c.all = slices.Delete(c.all, at, at+1)
		case err != nil:
			return err
		case wasListed:
			c.all[at] = delivery
		default:
			c.all = slices.Insert(c.all, at, delivery)
		}
	}
	return nil
}

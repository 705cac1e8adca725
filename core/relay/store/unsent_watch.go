package store

import (
	"context"
	"maps"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// UnsentWatch follows what the other end of a link has yet to store. It reads the whole list once, and then only the
// deliveries that events name, so that a change costs the same however many wait. It is not for concurrent use.
type UnsentWatch struct {
	store *Store
	link  string
	news  *Listener

	isCurrent bool                   // the list has been read, and no event has been missed since
	senderOf  map[DeliveryKey]string // of each that is unsent
	sending   map[string]int         // how many are unsent, by sender
}

// WatchUnsent starts a watch, which must be closed.
func (s *Store) WatchUnsent(link string) *UnsentWatch {
	news := s.Events.Listen(func(e Event) bool { return e.Message != 0 && Identity{ID: e.Agent}.Link() == link })
	return &UnsentWatch{store: s, link: link, news: news, senderOf: map[DeliveryKey]string{}, sending: map[string]int{}}
}

// Close ends the watch.
func (w *UnsentWatch) Close() { w.news.Close() }

// Wait returns when there may be changes, ctx has ended or the timeout has passed. A timeout of 0 is none.
func (w *UnsentWatch) Wait(ctx context.Context, timeout time.Duration) { w.news.Wait(ctx, timeout) }

// Changes returns what has joined and left the list since the last call, in no order.
func (w *UnsentWatch) Changes() (joined, left []DeliveryKey, err error) {
	news := w.news.Take()
	err = w.store.view(func(tx *bolt.Tx) error {
		var changed []DeliveryKey
		if w.isCurrent && len(news) < maxPending {
			for about := range news {
				changed = append(changed, DeliveryKey{about.agent, about.message})
			}
		} else {
			changed = slices.Collect(maps.Keys(w.senderOf))
			for key := range queued.each(tx, LinkedID(w.link, ""), nil) {
				changed = append(changed, deliveryKeyOf(key))
			}
		}
		for _, out := range changed {
			sender, was := w.senderOf[out]
			switch is := queued.get(tx, listKey(out.To, out.ID)) != nil; {
			case is && !was:
				delivery, _ := loadDelivery(tx, out.To, out.ID) // loading the message reports any fault
				w.senderOf[out] = delivery.From
				w.sending[delivery.From]++
				joined = append(joined, out)
			case was && !is:
				delete(w.senderOf, out)
				if w.sending[sender]--; w.sending[sender] == 0 {
					delete(w.sending, sender)
				}
				left = append(left, out)
			}
		}
		return nil
	})
	w.isCurrent = err == nil
	return joined, left, err
}

// Senders returns the ids of those who have a message on the list, sorted. It takes the changes, as Changes does.
func (w *UnsentWatch) Senders() ([]string, error) {
	_, _, err := w.Changes()
	return slices.Sorted(maps.Keys(w.sending)), err
}

package store

import (
	"iter"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// logPage bounds the bytes in one page of the log, give or take its last message.
	logPage = 1 << 20
	// maxPageSearch ends a page that is slow to fill, so that rare matches are shown as they are found.
	maxPageSearch = 250 * time.Millisecond
)

// Span is the messages whose ids lie between two others.
type Span struct{ After, Before uint64 }

// Empty reports whether no id fits in the span.
func (s Span) Empty() bool { return s.After+1 >= s.Before }

// entries yields the span's messages as they are stored, oldest first.
func (s Span) entries(tx *bolt.Tx) iter.Seq2[uint64, []byte] {
	return func(yield func(uint64, []byte) bool) {
		for key, data := range messages.each(tx, "", idKey(s.After+1)) {
			if idOf(key) >= s.Before || !yield(idOf(key), data) {
				return
			}
		}
	}
}

// blocks lists the blocks in which the span has messages, oldest first.
func (s Span) blocks(tx *bolt.Tx) (all []uint64) {
	first, _ := messages.in(tx).Cursor().Seek(idKey(s.After + 1))
	if first == nil || s.Empty() {
		return nil
	}
	last := min(s.Before-1, messages.in(tx).Sequence())
	for block := idOf(first) / blockSize; block <= last/blockSize; block++ {
		all = append(all, block)
	}
	return all
}

// search yields what a filter picks from one block of a span, oldest first.
func search(tx *bolt.Tx, span Span, block uint64, filter Filter) iter.Seq2[uint64, []byte] {
	return func(yield func(uint64, []byte) bool) {
		if summary(summaries.get(tx, idKey(block))).rulesOut(filter) {
			return
		}
		whole := spanOf(block)
		for id, data := range (Span{max(span.After, whole.After), min(span.Before, whole.Before)}).entries(tx) {
			if filter.picks(data) && !yield(id, data) {
				return
			}
		}
	}
}

// LastID returns the highest id that has been given out.
func (s *Store) LastID() (uint64, error) {
	return query(s, func(tx *bolt.Tx) (uint64, error) { return messages.in(tx).Sequence(), nil })
}

// Tail narrows a span to the last count messages that a filter picks, and reports whether that left any out.
func (s *Store) Tail(filter Filter, span Span, count int) (tail Span, cut bool, err error) {
	tail = span
	err = s.view(func(tx *bolt.Tx) error {
		var ids []uint64
		for _, block := range slices.Backward(span.blocks(tx)) {
			for id := range search(tx, span, block, filter) {
				ids = append(ids, id)
			}
			if len(ids) > count {
				break
			}
		}
		slices.Sort(ids)
		cut = len(ids) > count
		tail.After = max(span.After, span.Before-1)
		if kept := min(count, len(ids)); kept > 0 {
			tail.After = ids[len(ids)-kept] - 1
		}
		return nil
	})
	return tail, cut, err
}

// Log returns the first page of what a filter picks from a span, and the rest of the span. A page
// may be empty though the rest is not.
func (s *Store) Log(filter Filter, span Span) (page []Message, rest Span, err error) {
	rest = Span{After: max(span.After, span.Before-1), Before: span.Before}
	err = s.view(func(tx *bolt.Tx) error {
		began := time.Now()
		size := 0
		for _, block := range span.blocks(tx) {
			for id, data := range search(tx, span, block, filter) {
				m, err := decode[Message](data)
				if err != nil {
					return err
				}
				page = append(page, m)
				if size += len(data); size >= logPage {
					rest.After = id
					return nil
				}
			}
			if time.Since(began) > maxPageSearch {
				rest.After = min(rest.After, spanOf(block).Before-1)
				break
			}
		}
		return nil
	})
	return page, rest, err
}

// Envelopes returns all that a filter picks from a span, without the texts.
func (s *Store) Envelopes(filter Filter, span Span) ([]Message, error) {
	return query(s, func(tx *bolt.Tx) (all []Message, _ error) {
		for _, block := range span.blocks(tx) {
			for _, data := range search(tx, span, block, filter) {
				m, err := decode[Message](data)
				if err != nil {
					return nil, err
				}
				m.Text = "" // each may be a megabyte
				all = append(all, m)
			}
		}
		return all, nil
	})
}

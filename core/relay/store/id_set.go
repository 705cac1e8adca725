package store

import "iter"

// IDSet is a set of message ids, with one bit for each id up to the highest. Half a million take 62 KB.
type IDSet []byte

// Add puts an id in the set.
func (s *IDSet) Add(id uint64) {
	if missing := int(id/8) + 1 - len(*s); missing > 0 {
		*s = append(*s, make([]byte, missing)...)
	}
	(*s)[id/8] |= 1 << (id % 8)
}

// Has reports whether an id is in the set.
func (s IDSet) Has(id uint64) bool { return id/8 < uint64(len(s)) && s[id/8]&(1<<(id%8)) != 0 }

// batches yields the ids in rising order, up to size of them at a time.
func (s IDSet) batches(size int) iter.Seq[[]uint64] {
	return func(yield func([]uint64) bool) {
		var batch []uint64
		for id := range uint64(len(s)) * 8 {
			if s.Has(id) {
				batch = append(batch, id)
			}
			if len(batch) == size {
				if !yield(batch) {
					return
				}
				batch = nil
			}
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

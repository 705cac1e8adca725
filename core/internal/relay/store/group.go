package store

import (
	"errors"
	"sync"

	bolt "go.etcd.io/bbolt"
)

var errInterrupted = errors.New("the write was interrupted")

// group holds the writes that wait while another is being synced, so that they share one sync.
// bbolt's Batch does the same, but delays a write that comes alone.
type group struct {
	committing sync.Mutex

	mu      sync.Mutex
	waiting []*write
}

type write struct {
	change func(*bolt.Tx) error
	done   bool
	err    error
}

// update returns once a change is on disk. Changes that share a transaction fail together.
func (s *Store) update(change func(*bolt.Tx) error) error {
	mine := &write{change: change}
	s.writes.add(mine)
	s.writes.committing.Lock()
	defer s.writes.committing.Unlock()
	if mine.done {
		return mine.err
	}
	batch := s.writes.take()
	err := errInterrupted
	defer func() { // also after a panic, or the others would take their writes for stored
		for _, w := range batch {
			w.done = true
			w.err = err
		}
	}()
	err = s.db.Update(func(tx *bolt.Tx) error {
		for _, w := range batch {
			if err := w.change(tx); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

func (g *group) add(w *write) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = append(g.waiting, w)
}

func (g *group) take() []*write {
	g.mu.Lock()
	defer g.mu.Unlock()
	batch := g.waiting
	g.waiting = nil
	return batch
}

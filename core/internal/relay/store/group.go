package store

import (
	"sync"

	bolt "go.etcd.io/bbolt"
)

// group holds the writes that wait while another is being synced, so that they share one sync.
// bbolt's Batch does the same, but delays a write that comes alone.
type group struct {
	committing sync.Mutex

	mu      sync.Mutex
	waiting []*write
}

type write struct {
	change func(*bolt.Tx) error
	err    error
}

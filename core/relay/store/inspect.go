package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

// inspect reads a store that no relay has open, in whatever version it has, and writes nothing.
// If there is no store, the result is the zero value.
func inspect[T any](folder host.Folder, read func(s *Store, version int) (T, error)) (none T, _ error) {
	if isUnused(folder.Messages()) {
		return none, nil
	}
	s, version, err := openExisting(folder, true)
	if err != nil {
		return none, err
	}
	defer s.Close()
	if version == blankVersion {
		return none, nil
	}
	return read(s, version)
}

// InUse reports whether a process has the folder's store open for writing. It tries bbolt's own lock, without waiting.
func InUse(folder host.Folder) bool {
	file, _, err := disk.Open(folder.Messages())
	if err != nil {
		return false
	}
	defer file.Close()
	err = unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB)
	_ = unix.Flock(int(file.Fd()), unix.LOCK_UN) // closing would not unlock it if a fork has copied the descriptor
	return errors.Is(err, unix.EWOULDBLOCK)
}

// Overview is what a status shows of a store.
type Overview struct {
	Approvals api.Approvals
	Pager     PagerState
}

// ReadOverview returns the overview of a store that no relay has open. It writes nothing.
func ReadOverview(folder host.Folder) (Overview, error) {
	return inspect(folder, func(s *Store, version int) (Overview, error) {
		if version != currentVersion {
			return query(s, s.readVersion1Overview)
		}
		return query(s, s.readOverview)
	})
}

func (s *Store) readOverview(tx *bolt.Tx) (Overview, error) {
	approvals, approvalsErr := s.approvals(tx)
	pager, pagerErr := loadPagerState(tx)
	return Overview{approvals, pager}, errors.Join(approvalsErr, pagerErr)
}

// Count returns the number of messages in a store that no relay has open. It writes nothing.
func Count(folder host.Folder) (int, error) {
	return inspect(folder, func(s *Store, _ int) (int, error) { return s.Count() })
}

// Count returns the number of messages.
func (s *Store) Count() (int, error) {
	return query(s, func(tx *bolt.Tx) (count int, _ error) {
		for range messages.each(tx, "", nil) {
			count++
		}
		return count, nil
	})
}

// Verify reads the whole of a store that no relay has open. It writes nothing.
func Verify(folder host.Folder) error {
	_, err := inspect(folder, func(s *Store, _ int) (any, error) { return nil, s.Verify() })
	return err
}

// Verify reads the whole store, because a damaged page shows only when it is read.
func (s *Store) Verify() error { return s.view(verifyEntries) }

func verifyEntries(tx *bolt.Tx) error {
	return tx.ForEach(func(name []byte, entries *bolt.Bucket) error {
		isJSON := slices.Contains([]bucket{messages, agents, received, heldApart}, bucket(name))
		return entries.ForEach(func(_, value []byte) error {
			if isJSON && !json.Valid(value) {
				return unreadable(bucket(name))
			}
			return nil
		})
	})
}

func unreadable(in bucket) error {
	return fmt.Errorf("%w: an entry under %q cannot be read", errDamaged, in)
}

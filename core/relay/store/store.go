// Package store keeps the relay's messages, attachments, agents and settings in one bbolt file.
// What a release has stored must open in every later one: docs/formats.md describes the format.
//
// Read buckets.go first for what is stored, then messages.go and deliveries.go. database.go wraps
// bbolt, migrate.go holds all that concerns older formats, and inspect.go reads a store that no
// relay has open.
package store

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

const (
	product = record.Product
	// currentVersion is the format that this release writes. A release refuses any later one.
	currentVersion = 2
)

// Store is an open messages.db. When a method returns, its change is on disk, and a change to a
// message or a delivery has been published to Events.
type Store struct {
	*database
	Events EventBus
	folder host.Folder

	asksCache, owedCache listCache
	unpublished          *unpublished // of the latest write; only one runs at a time
}

// Open opens the folder's store. It creates one if there is none, and migrates one in an older format.
func Open(folder host.Folder) (*Store, error) { return OpenNotifying(folder, func() {}) }

// OpenNotifying is Open, and calls beforeMigration if there is going to be one, which can take seconds.
func OpenNotifying(folder host.Folder, beforeMigration func()) (*Store, error) {
	if isUnused(folder.Messages()) {
		if err := createDatabase(folder.Messages(), initialize); err != nil {
			return nil, err
		}
	}
	s, version, err := openExisting(folder, false)
	if err != nil || version == currentVersion {
		return s, err
	}
	beforeMigration()
	if err := s.migrate(); err != nil {
		_ = s.Close()
		return nil, Explain(folder.Messages(), err)
	}
	return s, nil
}

// isUnused reports whether path is missing or an empty file, so that a new store can take its place.
func isUnused(path string) bool {
	info, err := os.Lstat(path)
	return disk.IsAbsent(err) || err == nil && info.Mode().IsRegular() && info.Size() == 0
}

// openExisting opens a store in any format that this release reads. It writes nothing.
func openExisting(folder host.Folder, readOnly bool) (_ *Store, version int, _ error) {
	db, err := openDatabase(folder.Messages(), readOnly)
	if err != nil {
		return nil, 0, err
	}
	s := &Store{database: db, folder: folder}
	if version, err = query(s, checkFormat); err != nil {
		_ = s.Close()
		return nil, 0, Explain(folder.Messages(), err)
	}
	return s, version, nil
}

// checkFormat returns the store's version, or the reason why this release cannot use the store.
func checkFormat(tx *bolt.Tx) (version int, _ error) {
	if isBlank(tx) {
		return blankVersion, nil
	}
	if meta.in(tx) == nil || string(meta.get(tx, []byte("product"))) != product {
		return 0, errForeign
	}
	found := string(meta.get(tx, []byte("version")))
	version, _ = strconv.Atoi(found) // 0 is no version's number
	required, known := bucketsByVersion[version]
	if !known {
		return 0, fmt.Errorf("%w (format %q; this one reads %d)", errNewer, found, currentVersion)
	}
	for _, name := range required {
		if name.in(tx) == nil {
			return 0, fmt.Errorf("%w: it has no bucket %q", errDamaged, name)
		}
	}
	return version, nil
}

// initialize makes an empty file a store.
func initialize(tx *bolt.Tx) error {
	if err := createBuckets(tx); err != nil {
		return err
	}
	return writeVersion(tx, currentVersion)
}

func createBuckets(tx *bolt.Tx) error {
	for _, name := range buckets {
		if _, err := tx.CreateBucketIfNotExists([]byte(name)); err != nil {
			return err
		}
	}
	return nil
}

func writeVersion(tx *bolt.Tx, version int) error {
	return errors.Join(
		meta.in(tx).Put([]byte("product"), []byte(product)),
		meta.in(tx).Put([]byte("version"), []byte(strconv.Itoa(version))))
}

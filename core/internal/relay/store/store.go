// Package store keeps the relay's messages, attachments and agents. Its format is a promise:
// see docs/messaging.md.
package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/record"
)

const (
	product = record.Product
	version = 1
)

// bucket names a bbolt bucket.
type bucket string

const (
	meta     bucket = "meta"     // product, version
	agents   bucket = "agents"   // agent id → Agent
	messages bucket = "messages" // message id → Message
	refs     bucket = "refs"     // ref → message id
	files    bucket = "files"    // file id → message id
	posts    bucket = "posts"    // channel, NUL, message id → nothing
	unread   bucket = "unread"   // agent id, NUL, message id → nothing
	queued   bucket = "queued"   // the same, while the pointer has not been handed over
	received bucket = "received" // agent id, NUL, message id → Delivery
)

var buckets = []bucket{meta, agents, messages, refs, files, posts, unread, queued, received}

func (b bucket) in(tx *bolt.Tx) *bolt.Bucket { return tx.Bucket([]byte(b)) }

// ErrNotFound is returned for what never existed or has expired.
var ErrNotFound = errors.New("not found")

// Store is an open messages.db. Every change is on disk when its method returns.
type Store struct {
	db     *database
	folder host.Folder
	writes group
}

// Open opens the folder's store, creating it if need be.
func Open(folder host.Folder) (*Store, error) {
	path := folder.Messages()
	if isUnused(path) {
		if err := create(path); err != nil {
			return nil, explain(path, err)
		}
	}
	file, err := openStore(path, false)
	if err != nil {
		return nil, err
	}
	s := &Store{db: newDatabase(path, file), folder: folder}
	if err := s.addMissingBuckets(); err != nil {
		_ = s.Close()
		return nil, explain(path, err)
	}
	return s, nil
}

// Count returns the number of messages in a store that no relay has open. It writes nothing.
func Count(folder host.Folder) (count int, err error) {
	err = inspect(folder, func(s *Store) (err error) {
		count, err = s.Count()
		return err
	})
	return count, err
}

// inspect opens a store for reading, if there is one.
func inspect(folder host.Folder, look func(*Store) error) error {
	path := folder.Messages()
	if isUnused(path) {
		return nil
	}
	file, err := openStore(path, true)
	if err != nil {
		return err
	}
	defer file.Close()
	return look(&Store{db: newDatabase(path, file), folder: folder})
}

// Count returns the number of messages.
func (s *Store) Count() (count int, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		if all := messages.in(tx); all != nil {
			count = all.Stats().KeyN
		}
		return nil
	})
	return count, err
}

// Close releases the file.
func (s *Store) Close() error { return s.db.Close() }

func checkFormat(tx *bolt.Tx) error {
	if first, _ := tx.Cursor().First(); first == nil {
		return nil // an earlier release was stopped while it made the store
	}
	header := meta.in(tx)
	if header == nil || string(header.Get([]byte("product"))) != product {
		return errForeign
	}
	if found := string(header.Get([]byte("version"))); found != strconv.Itoa(version) {
		return fmt.Errorf("%w (format %q; this one reads %d)", errNewer, found, version)
	}
	return nil
}

// addMissingBuckets writes only if it must, as a hook may be waiting for the relay to start.
func (s *Store) addMissingBuckets() error {
	missing := false
	err := s.db.View(func(tx *bolt.Tx) error {
		missing = slices.ContainsFunc(buckets, func(b bucket) bool { return b.in(tx) == nil })
		return nil
	})
	if err != nil || !missing {
		return err
	}
	return s.db.Update(prepare)
}

func prepare(tx *bolt.Tx) error {
	for _, name := range buckets {
		if _, err := tx.CreateBucketIfNotExists([]byte(name)); err != nil {
			return err
		}
	}
	return errors.Join(
		meta.in(tx).Put([]byte("product"), []byte(product)),
		meta.in(tx).Put([]byte("version"), []byte(strconv.Itoa(version))))
}

// idKey sorts in the order of sending.
func idKey(id uint64) []byte { return binary.BigEndian.AppendUint64(nil, id) }

// listKey files a message under an agent or a channel.
func listKey(owner string, id uint64) []byte { return append([]byte(owner+"\x00"), idKey(id)...) }

func put(into *bolt.Bucket, key []byte, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return into.Put(key, data)
}

// Package store keeps the relay's messages, attachments and agents. Its format is a promise:
// see docs/messaging.md.
package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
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

	asks      bucket = "asks"      // agent id, NUL, message id → nothing, while the agent owes the answer
	settings  bucket = "settings"  // key → value
	summaries bucket = "summaries" // block number → summary
)

var buckets = []bucket{meta, agents, messages, refs, files, posts, unread, queued, received, asks, settings, summaries}

func (b bucket) in(tx *bolt.Tx) *bolt.Bucket { return tx.Bucket([]byte(b)) }

// get returns an entry, or nil. Like each and put, it allows for a bucket that has not been made yet.
func (b bucket) get(tx *bolt.Tx, key []byte) []byte {
	if entries := b.in(tx); entries != nil {
		return entries.Get(key)
	}
	return nil
}

// each yields the entries whose keys have a prefix, beginning with the key that is prefix and from.
func (b bucket) each(tx *bolt.Tx, prefix string, from []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if b.in(tx) == nil {
			return
		}
		cursor, start := b.in(tx).Cursor(), []byte(prefix)
		for key, value := cursor.Seek(append(start, from...)); key != nil && bytes.HasPrefix(key, start); key, value = cursor.Next() {
			if !yield(key, value) {
				return
			}
		}
	}
}

// put stores a value as JSON.
func (b bucket) put(tx *bolt.Tx, key []byte, value any) error {
	entries, err := tx.CreateBucketIfNotExists([]byte(b))
	if err != nil {
		return err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return entries.Put(key, data)
}

// decode takes what get returned.
func decode[T any](data []byte) (value T, err error) {
	if data == nil {
		return value, ErrNotFound
	}
	err = json.Unmarshal(data, &value)
	return value, err
}

// ErrNotFound is returned for what never existed or has expired.
var ErrNotFound = errors.New("not found")

// Store is an open messages.db. Every change is on disk when its method returns, and one to a
// message or a delivery has then been published.
type Store struct {
	*database
	Events EventBus
	folder host.Folder
}

// Open opens the folder's store, creating it if need be.
func Open(folder host.Folder) (*Store, error) {
	if isUnused(folder.Messages()) {
		if err := createDatabase(folder.Messages(), prepare); err != nil {
			return nil, err
		}
	}
	return open(folder, false)
}

// isUnused reports whether path holds nothing that a new store could lose.
func isUnused(path string) bool {
	info, err := os.Lstat(path)
	return disk.IsAbsent(err) || err == nil && info.Mode().IsRegular() && info.Size() == 0
}

// open opens a store that is whole and in our format. It writes only if buckets are missing, as
// a hook may be waiting for the relay to start.
func open(folder host.Folder, readOnly bool) (*Store, error) {
	db, err := openDatabase(folder.Messages(), readOnly)
	if err != nil {
		return nil, err
	}
	s := &Store{database: db, folder: folder}
	lacksBuckets, err := view(s, func(tx *bolt.Tx) (bool, error) {
		return slices.ContainsFunc(buckets, func(b bucket) bool { return b.in(tx) == nil }), checkFormat(tx)
	})
	if err == nil && lacksBuckets && !readOnly {
		err = s.Update(prepare)
	}
	if err != nil {
		_ = s.Close()
		return nil, Explain(folder.Messages(), err)
	}
	return s, nil
}

// Inspect opens a store that no relay has open, for reading. If there is none, the result is the zero value.
func Inspect[T any](folder host.Folder, look func(*Store) (T, error)) (none T, _ error) {
	if isUnused(folder.Messages()) {
		return none, nil
	}
	s, err := open(folder, true)
	if err != nil {
		return none, err
	}
	defer s.Close()
	return look(s)
}

// Count returns the number of messages in a store that no relay has open. It writes nothing.
func Count(folder host.Folder) (int, error) { return Inspect(folder, (*Store).Count) }

// Count returns the number of messages.
func (s *Store) Count() (int, error) {
	return view(s, func(tx *bolt.Tx) (count int, _ error) {
		read := pass{tx: tx}
		for key, data := range messages.each(tx, "", nil) {
			read.count(key, data)
			count++
		}
		return count, nil
	})
}

func checkFormat(tx *bolt.Tx) error {
	if first, _ := tx.Cursor().First(); first == nil {
		return nil // an earlier release was stopped while it made the store
	}
	header := meta.in(tx)
	if header == nil || string(header.Get([]byte("product"))) != product {
		return ErrForeign
	}
	if found := string(header.Get([]byte("version"))); found != strconv.Itoa(version) {
		return fmt.Errorf("%w (format %q; this one reads %d)", ErrNewer, found, version)
	}
	return nil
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

// idOf takes an idKey or a listKey.
func idOf(key []byte) uint64 { return binary.BigEndian.Uint64(key[len(key)-8:]) }

// ownerOf takes a listKey.
func ownerOf(key []byte) string {
	owner, _, _ := bytes.Cut(key, []byte{0})
	return string(owner)
}

// view runs a transaction that only reads, and has a result.
func view[T any](s *Store, read func(*bolt.Tx) (T, error)) (result T, err error) {
	err = s.View(func(tx *bolt.Tx) (err error) {
		result, err = read(tx)
		return err
	})
	return result, err
}

// lookUp decodes one entry.
func lookUp[T any](s *Store, in bucket, key []byte) (T, error) {
	return view(s, func(tx *bolt.Tx) (T, error) { return decode[T](in.get(tx, key)) })
}

// visitAll decodes each entry of a bucket.
func visitAll[T any](s *Store, in bucket, visit func(T)) error {
	return s.View(func(tx *bolt.Tx) error {
		for _, data := range in.each(tx, "", nil) {
			value, err := decode[T](data)
			if err != nil {
				return err
			}
			visit(value)
		}
		return nil
	})
}

// publish tells of a change if its transaction commits.
func (s *Store) publish(tx *bolt.Tx, kind EventKind, agent string, message uint64) {
	tx.OnCommit(func() { s.Events.Publish(kind, agent, message) })
}

// updateEach changes the store for each item, all or nothing.
func updateEach[T any](s *Store, items []T, change func(*bolt.Tx, T) error) error {
	if len(items) == 0 {
		return nil
	}
	return s.Update(func(tx *bolt.Tx) error {
		for _, item := range items {
			if err := change(tx, item); err != nil {
				return err
			}
		}
		return nil
	})
}

// updateInBatches is updateEach for more items than one transaction should hold in memory.
func updateInBatches[T any](s *Store, items []T, size int, change func(*bolt.Tx, T) error) error {
	for batch := range slices.Chunk(items, size) {
		if err := updateEach(s, batch, change); err != nil {
			return err
		}
		s.ReleaseMemory()
	}
	return nil
}

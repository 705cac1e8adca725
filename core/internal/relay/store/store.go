// Package store keeps the relay's messages, attachments and agents. Its format is a promise:
// see docs/messaging.md.
package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
)

const (
	product = record.Product
	version = 1

	// lockWait outlasts a reader that is counting the messages.
	lockWait = 2 * time.Second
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
)

func (b bucket) in(tx *bolt.Tx) *bolt.Bucket { return tx.Bucket([]byte(b)) }

// ErrNotFound is returned for what never existed or has expired.
var ErrNotFound = errors.New("not found")

// Store is an open messages.db. Every change is on disk when its method returns.
type Store struct {
	db     *bolt.DB
	folder host.Folder
}

// Open opens the folder's store, creating it if need be.
func Open(folder host.Folder) (*Store, error) {
	s, err := open(folder, false)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(s.db.Update(prepare), s.removeOrphans()); err != nil {
		_ = s.Close()
		return nil, problem.New(folder.Messages(), err, "Check that the disk has room and the folder is yours.")
	}
	return s, nil
}

// Count returns the number of messages in a store that no relay has open. It writes nothing.
func Count(folder host.Folder) (int, error) {
	if info, err := os.Stat(folder.Messages()); disk.IsAbsent(err) || err == nil && info.Size() == 0 {
		return 0, nil
	}
	s, err := open(folder, true)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	return s.Count()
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

func open(folder host.Folder, readOnly bool) (*Store, error) {
	path := folder.Messages()
	db, err := bolt.Open(path, 0o600, &bolt.Options{ReadOnly: readOnly, Timeout: lockWait})
	if err != nil {
		return nil, problem.New(path, err, "If the file is damaged, move it away: the relay starts a new one.")
	}
	if err := db.View(checkFormat); err != nil {
		_ = db.Close()
		return nil, problem.New(path, err, "Upgrade relay and run `relay init`, or move the file away.")
	}
	return &Store{db, folder}, nil
}

func checkFormat(tx *bolt.Tx) error {
	if first, _ := tx.Cursor().First(); first == nil {
		return nil // new
	}
	header := meta.in(tx)
	if header == nil || string(header.Get([]byte("product"))) != product {
		return errors.New("this store belongs to another program")
	}
	if found := string(header.Get([]byte("version"))); found != strconv.Itoa(version) {
		return fmt.Errorf("a newer relay wrote this store (format %q; this one reads %d)", found, version)
	}
	return nil
}

func prepare(tx *bolt.Tx) error {
	for _, name := range []bucket{meta, agents, messages, refs, files, posts, unread, queued} {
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

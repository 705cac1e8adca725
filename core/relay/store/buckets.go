package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"iter"
	"math"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// bucket names a bbolt bucket.
type bucket string

// The buckets, each with its key and its value.
const (
	meta      bucket = "meta"      // "product" and "version"
	settings  bucket = "settings"  // key → value
	agents    bucket = "agents"    // agent id → Agent
	messages  bucket = "messages"  // message id → Message
	refs      bucket = "refs"      // ref → message id
	files     bucket = "files"     // file id → message id
	posts     bucket = "posts"     // channel, NUL, message id → nothing
	summaries bucket = "summaries" // block number → summary
	arrivals  bucket = "arrivals"  // link, a colon, the sender's ref → Incoming
	links     bucket = "links"     // link → linkRecord, which outlasts the link
	pairs     bucket = "pairs"     // pair id → api.Pair, for what the person approved for good

	// These are keyed by recipient id, NUL, message id.
	received bucket = "received" // → Delivery, for as long as the message is kept
	unread   bucket = "unread"   // → nothing, until the message is read
	queued   bucket = "queued"   // → nothing, until its pointer is handed over
	asks     bucket = "asks"     // → the sender's id (nothing, if version 1 wrote it), while the recipient owes an answer
	owed     bucket = "owed"     // → nothing, from a session's read of a question until its answer; see Store.Owed
	holds    bucket = "holds"    // → Hold, while it waits for approval; it is then in neither unread nor queued
	cancels  bucket = "cancels"  // → nothing (its ref, once it is deleted), from a cancel until the recipient's machine has confirmed it
	untold   bucket = "untold"   // → nothing, until its sender has heard of a setback; see Store.Untold
)

// buckets all exist in a store that Open has returned.
var buckets = []bucket{meta, settings, agents, messages, refs, files, posts, summaries, arrivals, links, pairs, received, unread, queued, asks, owed, holds, causes, untold, cancels}

func (b bucket) in(tx *bolt.Tx) *bolt.Bucket { return tx.Bucket([]byte(b)) }

// get returns an entry's value, or nil.
func (b bucket) get(tx *bolt.Tx, key []byte) []byte { return b.in(tx).Get(key) }

// each yields the entries whose keys have a prefix, in order, starting at the key prefix+from.
func (b bucket) each(tx *bolt.Tx, prefix string, from []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		cursor, start := b.in(tx).Cursor(), []byte(prefix)
		for key, value := cursor.Seek(append(start, from...)); key != nil && bytes.HasPrefix(key, start); key, value = cursor.Next() {
			if !yield(key, value) {
				return
			}
		}
	}
}

// ids yields the ids of the messages in an owner's list, in the order of sending.
func (b bucket) ids(tx *bolt.Tx, owner string, after uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for key := range b.each(tx, owner+"\x00", idKey(after+1)) {
			if !yield(idOf(key)) {
				return
			}
		}
	}
}

// backwards yields the ids of the messages in an owner's list, newest first,
// starting before an id if that is not 0.
func (b bucket) backwards(tx *bolt.Tx, owner string, before uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		cursor, prefix := b.in(tx).Cursor(), []byte(owner+"\x00")
		cursor.Seek(listKey(owner, cmp.Or(before, math.MaxUint64)))
		for key, _ := cursor.Prev(); bytes.HasPrefix(key, prefix); key, _ = cursor.Prev() {
			if !yield(idOf(key)) {
				return
			}
		}
	}
}

// put stores a value as JSON.
func (b bucket) put(tx *bolt.Tx, key []byte, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return b.in(tx).Put(key, data)
}

// decode parses what get returned. A missing entry gives ErrNotFound.
func decode[T any](data []byte) (value T, err error) {
	if data == nil {
		return value, ErrNotFound
	}
	err = json.Unmarshal(data, &value)
	return value, err
}

// decodeAll parses every entry of a bucket.
func decodeAll[T any](tx *bolt.Tx, from bucket) (all []T, _ error) {
	for _, data := range from.each(tx, "", nil) {
		value, err := decode[T](data)
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, nil
}

// entry is a key and its value in a bucket.
type entry struct {
	bucket     bucket
	key, value []byte
}

func putEntries(tx *bolt.Tx, entries []entry) (err error) {
	for _, e := range entries {
		err = errors.Join(err, e.bucket.in(tx).Put(e.key, e.value))
	}
	return err
}

func deleteEntries(tx *bolt.Tx, entries []entry) (err error) {
	for _, e := range entries {
		err = errors.Join(err, e.bucket.in(tx).Delete(e.key))
	}
	return err
}

// idKey encodes an id so that keys sort in the order of sending.
func idKey(id uint64) []byte { return binary.BigEndian.AppendUint64(nil, id) }

// listKey is a message's key in the list of an owner, which is an agent or a channel.
func listKey(owner string, id uint64) []byte { return append([]byte(owner+"\x00"), idKey(id)...) }

// idOf returns the message id in an idKey or a listKey.
func idOf(key []byte) uint64 { return binary.BigEndian.Uint64(key[len(key)-8:]) }

// ownerOf returns the agent or channel in a listKey.
func ownerOf(key []byte) string {
	owner, _, _ := bytes.Cut(key, []byte{0})
	return string(owner)
}

// query runs a transaction that only reads, and returns its result.
func query[T any](s *Store, read func(*bolt.Tx) (T, error)) (result T, err error) {
	err = s.view(func(tx *bolt.Tx) (err error) {
		result, err = read(tx)
		return err
	})
	return result, err
}

// lookUp decodes one entry.
func lookUp[T any](s *Store, in bucket, key []byte) (T, error) {
	return query(s, func(tx *bolt.Tx) (T, error) { return decode[T](in.get(tx, key)) })
}

// updateEach changes the store for each item, all or nothing.
func updateEach[T any](s *Store, items []T, change func(*bolt.Tx, T) error) error {
	if len(items) == 0 {
		return nil
	}
	return s.update(func(tx *bolt.Tx) error {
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
	}
	return nil
}

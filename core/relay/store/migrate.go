package store

import (
	"errors"
	"math"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

const (
	// blankVersion stands for a file with no buckets, which an early release left if it was
	// killed while it created the store.
	blankVersion = 0

	// migrationBatch is how many messages one transaction indexes, which bounds its memory.
	migrationBatch = 10_000

	// heldApart is where version 1 kept the messages that a link held for approval: id → Message.
	// Each had taken an id that no entry in messages has.
	heldApart bucket = "held"
)

// bucketsByVersion has the buckets that every store of a version has. Releases added others to
// version 1 without changing its number, and could run in turn on one file. So a store of version 1
// may lack any other bucket, or have one that an older release has since left out of date.
var bucketsByVersion = map[int][]bucket{
	1:              {meta, agents, messages, refs, files, posts, unread, queued},
	currentVersion: buckets,
}

func isBlank(tx *bolt.Tx) bool {
	first, _ := tx.Cursor().First()
	return first == nil
}

// migrate brings a store to the current version. Every transaction but the last only adds what
// version 1 allows, and the last changes the version. So after a kill or a full disk the file is
// still a whole store of version 1, and the next Open carries on where this one stopped.
//
// Missing summaries are left for Tidy, which adds them while the relay already serves.
func (s *Store) migrate() error {
	err := s.update(func(tx *bolt.Tx) error {
		if err := createBuckets(tx); err != nil {
			return err
		}
		return writeVersion(tx, 1)
	})
	for done := false; err == nil && !done; {
		err = s.update(func(tx *bolt.Tx) (err error) {
			done, err = migrateStep(tx)
			return err
		})
	}
	return err
}

// migrateStep indexes one batch of messages, or if none is left, finishes the migration.
func migrateStep(tx *bolt.Tx) (done bool, _ error) {
	if indexed, err := indexDeliveries(tx); indexed > 0 || err != nil {
		return false, err
	}
	if indexed, err := indexCauses(tx); indexed > 0 || err != nil {
		return false, err
	}
	return true, errors.Join(moveHeldIntoLog(tx), dropClosedQuestions(tx), setPeopleSeen(tx), writeVersion(tx, currentVersion))
}

// indexDeliveries adds the deliveries of the messages that the first release stored, since it kept
// none. In version 1, the sequence of the bucket received is the last message that has them.
func indexDeliveries(tx *bolt.Tx) (indexed int, _ error) {
	for id, data := range (Span{After: received.in(tx).Sequence(), Before: math.MaxUint64}).entries(tx) {
		m, err := decode[Message](data)
		if err != nil {
			return 0, unreadable(messages)
		}
		var deliveries []entry
		for _, to := range m.To {
			deliveries = append(deliveries, m.deliveryEntry(to))
		}
		if err := errors.Join(putEntries(tx, deliveries), noteAnswer(tx, m), received.in(tx).SetSequence(id)); err != nil {
			return 0, err
		}
		if indexed++; indexed == migrationBatch {
			break
		}
	}
	return indexed, nil
}

// moveHeldIntoLog makes each message in heldApart an ordinary message with a hold, under the id that it had.
func moveHeldIntoLog(tx *bolt.Tx) error {
	if heldApart.in(tx) == nil {
		return nil
	}
	for key, data := range heldApart.each(tx, "", nil) {
		m, err := decodeHeldApart(data)
		if err != nil {
			return err
		}
		m.ID = idOf(key)
		m.Chain = 0
		m.To[0].Ref = NewID()
		err = errors.Join(
			messages.put(tx, idKey(m.ID), m), putEntries(tx, m.entries()), summaries.in(tx).Delete(idKey(m.ID/blockSize)),
			putHold(tx, listKey(m.To[0].ID, m.ID), Hold{ByLink: true}), putIncoming(tx, *m.Origin, Incoming{Message: m.ID}))
		if err != nil {
			return err
		}
	}
	return tx.DeleteBucket([]byte(heldApart))
}

func decodeHeldApart(data []byte) (Message, error) {
	m, err := decode[Message](data)
	if err != nil || len(m.To) == 0 || m.Origin == nil {
		return m, unreadable(heldApart)
	}
	return m, nil
}

// dropClosedQuestions removes the questions that a release with no bucket asks has answered or deleted.
func dropClosedQuestions(tx *bolt.Tx) error {
	var closed []entry
	for key := range asks.each(tx, "", nil) {
		delivery, err := loadListed(tx, key)
		if errors.Is(err, ErrNotFound) || delivery.Reply != 0 || messages.get(tx, idKey(idOf(key))) == nil {
			closed = append(closed, entry{bucket: asks, key: listKey(ownerOf(key), idOf(key))})
		}
	}
	return deleteEntries(tx, closed)
}

// setPeopleSeen sets Seen for this machine's people, which early releases did not store. The time
// after which an absent person is forgotten then counts from the migration.
func setPeopleSeen(tx *bolt.Tx) error {
	all, err := decodeAll[Agent](tx, agents)
	if err != nil {
		return unreadable(agents)
	}
	for _, agent := range all {
		if agent.Kind == api.Person && agent.Link() == "" && agent.Seen.IsZero() {
			agent.Seen = time.Now()
			err = errors.Join(err, agents.put(tx, []byte(agent.ID), agent))
		}
	}
	return err
}

// readVersion1Overview is readOverview for a store that is not migrated yet, because a status or a
// preview must not write.
func (s *Store) readVersion1Overview(tx *bolt.Tx) (overview Overview, err error) {
	list := &overview.Approvals
	if holds.in(tx) != nil {
		if list.Held, err = s.heldMessages(tx); err != nil {
			return overview, err
		}
	}
	if heldApart.in(tx) != nil {
		for key, data := range heldApart.each(tx, "", nil) {
			m, err := decodeHeldApart(data)
			if err != nil {
				return overview, err
			}
			list.Held = append(list.Held, api.HeldMessage{ID: idOf(key), Link: m.From.Link(), From: m.From.Name, Reason: Hold{ByLink: true}.reason(m, "")})
		}
	}
	if pairs.in(tx) != nil {
		if list.Pairs, err = loadPairs(tx); err != nil {
			return overview, err
		}
	}
	if settings.in(tx) != nil {
		list.Unchecked = !checksRights(tx)
		overview.Pager, err = loadPagerState(tx)
	}
	return overview, err
}

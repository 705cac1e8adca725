package store

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/tidwall/gjson"
	bolt "go.etcd.io/bbolt"
)

// causes joins each message to the one that it followed from. A key is two message ids, and has no
// value. Each pair is stored in both orders, so that either message finds the other. The lower id is
// the cause.
const causes bucket = "causes"

func causeEntries(id, cause uint64) []entry {
	return []entry{{causes, append(idKey(cause), idKey(id)...), []byte{}}, {causes, append(idKey(id), idKey(cause)...), []byte{}}}
}

// noteCause records that a message followed from an earlier one, if that one is stored.
func noteCause(tx *bolt.Tx, id, cause uint64) error {
	if cause == 0 || cause >= id || messages.get(tx, idKey(cause)) == nil {
		return nil
	}
	return putEntries(tx, causeEntries(id, cause))
}

// namedCause returns the message that a sender named as the one that this answers, or 0.
func (m Message) namedCause() uint64 { return cmp.Or(m.ReplyTo, m.Thread) }

// noteLikelyCause records the cause of a message that names none: the question that it answers, or
// else what its session is working on. open and recent are the sender's, as in noteAnswerAndPasses.
func noteLikelyCause(tx *bolt.Tx, m Message, answered Delivery, open, recent []Delivery) error {
	if m.namedCause() != 0 || m.Label != "" {
		return nil
	}
	return noteCause(tx, m.ID, cmp.Or(answered.ID, workInHand(m, open, recent)))
}

// workInHand returns the latest question that a session has read and not answered. If there is none, it
// returns the last message that the session read, unless that is old or the session has answered anyone since.
// A person does many things at once, so nothing is assumed of one.
func workInHand(m Message, open, recent []Delivery) uint64 {
	var question, lastRead, lastAnswer uint64
	for _, d := range slices.Concat(open, recent) {
		if !d.ToSession || d.Unread || d.IsWithheld() {
			continue
		}
		if d.Asked || d.Owed || d.Wanted {
			question = max(question, d.ID)
		}
		if m.Sent.Sub(cmp.Or(d.ReadAt, d.Sent)) < answerWindow {
			lastRead = max(lastRead, d.ID)
		}
		if d.Reply != m.ID {
			lastAnswer = max(lastAnswer, d.Reply)
		}
	}
	if question == 0 && lastRead > lastAnswer {
		return lastRead
	}
	return question
}

// indexCauses records the named causes of one batch of the messages that version 1 stored. The
// sequence of the bucket causes is the last message that has been looked at.
func indexCauses(tx *bolt.Tx) (indexed int, _ error) {
	for id, data := range (Span{After: causes.in(tx).Sequence(), Before: math.MaxUint64}).entries(tx) {
		named := Message{ReplyTo: gjson.GetBytes(data, "replyTo").Uint(), Thread: gjson.GetBytes(data, "thread").Uint()}
		if err := errors.Join(noteCause(tx, id, named.namedCause()), causes.in(tx).SetSequence(id)); err != nil {
			return 0, err
		}
		if indexed++; indexed == migrationBatch {
			break
		}
	}
	return indexed, nil
}

// neighbours returns a message's cause, or 0, and the messages that it caused.
func neighbours(tx *bolt.Tx, id uint64) (cause uint64, caused []uint64) {
	for key := range causes.each(tx, string(idKey(id)), nil) {
		if other := idOf(key); other < id {
			cause = other
		} else {
			caused = append(caused, other)
		}
	}
	return cause, caused
}

// forgetCauses takes a message out of the index. What it caused then follows from its own cause, so
// that the rest of a task stays together.
func forgetCauses(tx *bolt.Tx, id uint64) error {
	cause, caused := neighbours(tx, id)
	err := deleteEntries(tx, causeEntries(id, cause))
	for _, next := range caused {
		err = errors.Join(err, deleteEntries(tx, causeEntries(next, id)), noteCause(tx, next, cause))
	}
	return err
}

// Following returns the ids of a message and of all that followed from it, in the order of sending.
func (s *Store) Following(id uint64) ([]uint64, error) {
	return query(s, func(tx *bolt.Tx) ([]uint64, error) {
		found := map[uint64]bool{}
		for next := []uint64{id}; len(next) > 0; next = next[1:] {
			data := messages.get(tx, idKey(next[0]))
			if data == nil || found[next[0]] {
				continue
			}
			found[next[0]] = true
			_, caused := neighbours(tx, next[0])
			next = append(next, caused...)
			// The index lacks the answers that named no question and were migrated, or were approved later.
			for _, to := range recipientsOf(data) {
				delivery, _ := loadDelivery(tx, to.ID, next[0]) // Store.Delivery reports one that cannot be read
				next = append(next, delivery.Reply, delivery.Progress)
			}
		}
		return slices.Sorted(maps.Keys(found)), nil
	})
}

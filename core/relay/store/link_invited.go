package store

import (
	"slices"
	"time"

	"github.com/tidwall/gjson"
	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// IsInvited reports whether a session asked for a message that an agent on another machine has sent
// it, which is not stored yet. That is so of the one answer to any message of the session's. It is also
// so of all that the agent sends until its final answer to a question, up to limit messages.
//
// An answer that was cancelled has still been the one answer, since its pointer may have woken the session.
func (s *Store) IsInvited(m Message, from, to string, limit int) (bool, error) {
	return query(s, func(tx *bolt.Tx) (bool, error) {
		isProgress := m.Purpose == api.PurposeProgress
		if named, err := loadDelivery(tx, from, m.ReplyTo); err == nil && named.takesOneAnswer() && !isProgress {
			return true, nil
		}
		// These are the deliveries in which noteAskedBack looks for the question that an answer ends.
		open := slices.DeleteFunc(latestOf(tx, received, from, time.Time{}, maxRecent), func(d Delivery) bool {
			return d.From != to || !d.WantsAnswer || d.IsWithheld() || d.Closed || d.Reply != 0 && !d.AskedBack
		})
		var newest uint64
		for _, question := range open {
			if question.ID == m.ReplyTo && !question.TakenBack && !m.Ask && !isProgress {
				return true, nil
			}
			newest = max(newest, question.ID)
		}
		for key, asker := range asks.each(tx, from+"\x00", idKey(newest)) {
			if string(asker) == to {
				newest = idOf(key)
			}
		}
		return newest != 0 && countFrom(tx, to, from, newest) < limit, nil
	})
}

// takesOneAnswer is false where a reply would not be recorded, as any number could then pass for the first.
func (d Delivery) takesOneAnswer() bool {
	return d.Reply == 0 && !d.TakenBack && !d.Post && !d.IsWithheld()
}

// countFrom returns how many messages an agent has received from a sender after an id.
func countFrom(tx *bolt.Tx, agent, sender string, after uint64) (count int) {
	for _, data := range received.each(tx, agent+"\x00", idKey(after+1)) {
		if gjson.GetBytes(data, "from").Str == sender {
			count++
		}
	}
	return count
}

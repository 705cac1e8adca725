package store

import (
	"time"

	bolt "go.etcd.io/bbolt"
)

// answerWindow is how long a question that nobody waits on takes a message with no ReplyTo as its answer.
const answerWindow = time.Hour

// noteAnswer records which question a new message answers, if any. Deciding that once, as it is
// stored, is what keeps one reply from answering two.
func noteAnswer(tx *bolt.Tx, m Message, awaited []uint64) error {
	question, found := answered(tx, m, awaited)
	if !found {
		return nil
	}
	question.Reply = m.ID
	return put(received.in(tx), listKey(m.From.ID, question.ID), question)
}

// answered returns the question that a message names. If it names none, that is the oldest
// awaited one that it can answer, or else the latest.
func answered(tx *bolt.Tx, m Message, awaited []uint64) (Delivery, bool) {
	if m.Channel != "" || len(m.To) == 0 {
		return Delivery{}, false
	}
	if m.Origin != nil && m.ReplyTo == 0 { // its own machine found that it answers nothing
		return Delivery{}, false
	}
	if m.ReplyTo != 0 {
		awaited = []uint64{m.ReplyTo}
	}
	for _, id := range awaited {
		if question, err := loadDelivery(tx, m.From.ID, id); err == nil && m.canAnswer(question) {
			return question, true
		}
	}
	if m.ReplyTo == 0 {
		for question := range recent(tx, m.From.ID, m.Sent.Add(-answerWindow)) {
			if m.canAnswer(question) {
				return question, true
			}
		}
	}
	return Delivery{}, false
}

// canAnswer takes a question that the message's sender received.
func (m Message) canAnswer(question Delivery) bool {
	_, toAsker := m.Recipient(question.From)
	open := question.Reply == 0 && !question.Post && question.ID < m.ID
	// A session knows nothing of a message until it reads it. A person may have seen it in the log.
	known := m.ReplyTo != 0 || !question.Unread || !question.ToSession
	return toAsker && open && known
}

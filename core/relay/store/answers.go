package store

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// answerWindow limits the guess at what a message with no ReplyTo answers. If no question is open,
// it counts as the answer to the latest message from its recipient, provided that one is this recent.
const answerWindow = time.Hour

// noteAnswer records which question a message answers or reports on, if any. That is decided once,
// which keeps one reply from answering two. This function serves a message that is approved or
// migrated; one that is being sent goes through noteAnswerAndPasses.
func noteAnswer(tx *bolt.Tx, m Message) error {
	question, found := questionAnsweredBy(tx, m, nil)
	if !found {
		return nil
	}
	return recordAnswer(tx, m, question)
}

func recordAnswer(tx *bolt.Tx, m Message, question Delivery) error {
	key := listKey(m.From.ID, question.ID)
	if m.Purpose == api.PurposeProgress {
		question.Progress = m.ID
		return received.put(tx, key, question)
	}
	question.Reply, question.Automatic = m.ID, m.Automatic
	if err := errors.Join(asks.in(tx).Delete(key), stopOwing(tx, question)); err != nil {
		return err
	}
	if question.WantsAnswer {
		if err := editDelivery(tx, question.From, m.ID, func(d *Delivery) { d.IsAnswer = true }); err != nil {
			return err
		}
	}
	return received.put(tx, key, question)
}

// questionAnsweredBy returns the question that a message answers: the one in its ReplyTo, or else the oldest
// open or awaited question from its recipient, or else the latest message from its recipient.
// If there is none, the delivery is the zero value.
func questionAnsweredBy(tx *bolt.Tx, m Message, awaited []uint64) (Delivery, bool) {
	if m.Channel != "" || m.Purpose == api.PurposeNotice {
		return Delivery{}, false
	}
	if m.ReplyTo != 0 {
		if question, err := loadDelivery(tx, m.From.ID, m.ReplyTo); err == nil && m.canAnswer(question) {
			return question, true
		}
		return Delivery{}, false
	}
	// Another machine names the question itself, if it found one.
	if len(m.To) != 1 || m.Purpose == api.PurposeAside || m.Ask || m.Origin != nil {
		return Delivery{}, false
	}
	wanted := slices.Concat(awaited, oldestInHand(tx, m.From.ID, m.To[0].ID))
	slices.Sort(wanted)
	for _, id := range wanted {
		if question, err := loadDelivery(tx, m.From.ID, id); err == nil && !question.Unread && m.canAnswer(question) {
			return question, true
		}
	}
	return latestAnswerable(tx, m)
}

// latestAnswerable returns the latest message from a message's one recipient that the message can
// answer. A migration calls it for every message, so it decodes only the deliveries that are read,
// unanswered and from that agent.
func latestAnswerable(tx *bolt.Tx, m Message) (Delivery, bool) {
	all, stillUnread := received.in(tx).Cursor(), unread.in(tx).Cursor()
	all.Seek(listKey(m.From.ID, m.ID))
	stillUnread.Seek(listKey(m.From.ID, m.ID))
	nextUnread, _ := stillUnread.Prev()
	prefix := []byte(m.From.ID + "\x00")
	for range maxRecent {
		key, data := all.Prev()
		if !bytes.HasPrefix(key, prefix) {
			break
		}
		if bytes.Equal(key, nextUnread) {
			nextUnread, _ = stillUnread.Prev()
			continue
		}
		if gjson.GetBytes(data, "from").Str != m.To[0].ID || gjson.GetBytes(data, "reply").Exists() {
			continue
		}
		question, err := loadDelivery(tx, m.From.ID, idOf(key))
		if err != nil || m.Sent.Sub(question.Sent) > answerWindow {
			break
		}
		if !question.Unread && m.canAnswer(question) {
			return question, true
		}
	}
	return Delivery{}, false
}

// canAnswer reports whether the message can be the answer to a question that its sender received.
func (m Message) canAnswer(question Delivery) bool {
	_, toAsker := m.Recipient(question.From)
	replacesAutomatic := question.Automatic && !m.Automatic && m.ReplyTo == question.ID
	return toAsker && (question.Reply == 0 || replacesAutomatic) && !question.Post && !question.IsWithheld() && question.ID < m.ID
}

// takeBackAnswer undoes what a message did to a question of its recipient's, when the message is kept from that
// recipient after all. The question is then as it was before the answer or the progress report.
func (s *Store) takeBackAnswer(tx *bolt.Tx, m Message, recipient string) error {
	candidates := latestOf(tx, received, m.From.ID, time.Time{}, maxRecent)
	if named, err := loadDelivery(tx, m.From.ID, m.ReplyTo); err == nil {
		candidates = append(candidates, named)
	}
	at := slices.IndexFunc(candidates, func(d Delivery) bool { return d.From == recipient && (d.Reply == m.ID || d.Progress == m.ID) })
	if at < 0 {
		return nil
	}
	question := candidates[at]
	key := listKey(question.To, question.ID)
	s.publish(tx, Advanced, question.To, question.ID)
	if question.Progress == m.ID {
		question.Progress = 0
		return received.put(tx, key, question)
	}
	question.Reply, question.Automatic, question.AskedBack, question.Wanted = 0, false, false, false
	question.TakenBack = true
	asked, err := loadMessage(tx, question.ID)
	if asked.Ask && !question.Closed {
		err = asks.in(tx).Put(key, []byte(question.From))
	}
	return errors.Join(err, received.put(tx, key, question))
}

// oldestInHand returns the oldest open question that an agent has read from one asker, as a list of at
// most one id. It decodes no other, as an agent may owe thousands of answers.
func oldestInHand(tx *bolt.Tx, agent, asker string) []uint64 {
	for key, from := range asks.each(tx, agent+"\x00", nil) {
		if len(from) > 0 && string(from) != asker || unread.get(tx, key) != nil {
			continue
		}
		question, err := loadDelivery(tx, agent, idOf(key))
		if err == nil && question.From == asker && question.Reply == 0 && !question.IsWithheld() {
			return []uint64{question.ID}
		}
	}
	return nil
}

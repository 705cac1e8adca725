package store

import (
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// Pass is why a message needs no approval, even if its recipient has more rights than its sender.
type Pass string

// The passes. Most messages have none.
const (
	Invited  Pass = "invited"  // it is the one answer to the recipient's message, or belongs to their question
	Assigned Pass = "assigned" // a person's message to the sender named the recipient
	Approved Pass = "approved" // by a person, here or on the machine that sent it
)

// Known returns the pass that another machine named, or none if it is not one of these.
func (p Pass) Known() Pass {
	if p == Invited || p == Assigned || p == Approved {
		return p
	}
	return ""
}

// noteAnswerAndPasses records which question a new message answers, and gives the message the pass
// Invited where its recipient is waiting to hear from its sender. It runs in the transaction that
// stores the message, so that two messages cannot both be the one answer that needs no approval.
func (s *Store) noteAnswerAndPasses(tx *bolt.Tx, m Message, awaited []uint64) error {
	recent := latestOf(tx, received, m.From.ID, time.Time{}, maxRecent)
	open := questionsInHand(tx, m, awaited, recent)
	question, found := questionAnsweredBy(tx, m, awaited)
	if !found && m.Automatic && m.Origin == nil {
		return ErrAnswered
	}
	if found {
		s.publish(tx, Advanced, question.To, question.ID)
		if err := recordAnswer(tx, m, question); err != nil {
			return err
		}
	}
	if err := noteLikelyCause(tx, m, question, open, recent); err != nil {
		return err
	}
	if m.Purpose == api.PurposeProgress { // a report is not the answer
		question = Delivery{}
	}
	return errors.Join(noteInvited(tx, m, question, open, recent), noteAskedBack(tx, m, question, open, recent))
}

// noteInvited gives a message the pass Invited for each recipient whose message or post it answers,
// or whose question its sender is working on. question is the message that it answers, if any.
func noteInvited(tx *bolt.Tx, m Message, question Delivery, open, recent []Delivery) error {
	for _, to := range m.To {
		followsPost, err := followPost(tx, m, to.ID, recent)
		if err != nil {
			return err
		}
		isInvited := question.From == to.ID || followsPost || slices.ContainsFunc(open, func(q Delivery) bool { return q.From == to.ID })
		if !isInvited || m.Rights == api.Free || m.Passes[to.ID] != "" {
			continue
		}
		if err := editDelivery(tx, to.ID, m.ID, func(d *Delivery) { d.Pass = Invited }); err != nil {
			return err
		}
	}
	return nil
}

// noteAskedBack handles a question that is answered with another question. The first question is marked
// AskedBack, so that its recipient may go on writing to the asker. The real answer clears the mark.
func noteAskedBack(tx *bolt.Tx, m Message, question Delivery, open, recent []Delivery) (err error) {
	if m.Ask && question.ID != 0 {
		return editDelivery(tx, m.From.ID, question.ID, func(d *Delivery) {
			d.AskedBack = true
			d.Wanted = slices.ContainsFunc(open, func(q Delivery) bool { return q.ID == question.ID })
		})
	}
	for _, earlier := range recent {
		if earlier.AskedBack && !m.Ask && m.Purpose != api.PurposeProgress && (m.ReplyTo == earlier.ID || question.From == earlier.From) {
			err = errors.Join(err, editDelivery(tx, m.From.ID, earlier.ID, func(d *Delivery) { d.AskedBack, d.Wanted = false, false }))
		}
	}
	return err
}

// questionsInHand returns the questions that a message's sender is working on: those that the sender
// has read, or that the message replies to, and that have had no final answer. Of those that were
// sent with --ask, it takes only the latest, and one from each of the message's recipients.
func questionsInHand(tx *bolt.Tx, m Message, awaited []uint64, recent []Delivery) (open []Delivery) {
	ids := slices.Clone(awaited)
	if asks.get(tx, listKey(m.From.ID, m.ReplyTo)) != nil {
		ids = append(ids, m.ReplyTo)
	}
	for id := range asks.backwards(tx, m.From.ID, 0) {
		if unread.get(tx, listKey(m.From.ID, id)) == nil {
			ids = append(ids, id)
			break
		}
	}
	for _, to := range m.To {
		ids = append(ids, oldestInHand(tx, m.From.ID, to.ID)...)
	}
	for _, id := range ids {
		question, err := loadDelivery(tx, m.From.ID, id)
		if err == nil && question.Reply == 0 && !question.IsWithheld() && !question.Closed && (!question.Unread || id == m.ReplyTo) {
			open = append(open, question)
		}
	}
	for _, question := range recent {
		if question.Wanted {
			open = append(open, question)
		}
	}
	return open
}

// followPost reports whether a post is its sender's first answer to one of an agent's posts in the
// same thread, and notes that it has been given.
func followPost(tx *bolt.Tx, m Message, agent string, recent []Delivery) (bool, error) {
	if m.Thread == 0 {
		return false, nil
	}
	for _, delivery := range recent {
		if !delivery.Post || delivery.From != agent || delivery.Followed || delivery.IsWithheld() {
			continue
		}
		if post, err := loadMessage(tx, delivery.ID); err == nil && post.Root() == m.Thread {
			return true, editDelivery(tx, m.From.ID, delivery.ID, func(d *Delivery) { d.Followed = true })
		}
	}
	return false, nil
}

func editDelivery(tx *bolt.Tx, agent string, id uint64, edit func(*Delivery)) error {
	delivery, err := loadDelivery(tx, agent, id)
	if err != nil {
		return err
	}
	edit(&delivery)
	return received.put(tx, listKey(agent, id), delivery)
}

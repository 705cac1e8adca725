package store

import (
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Pass is why a message may reach a recipient whatever their rights are.
type Pass string

// The passes. Most messages have none.
const (
	Invited  Pass = "invited"  // it is the one answer to the recipient's message, or belongs to their question
	Assigned Pass = "assigned" // a person's message to the sender named the recipient
	Approved Pass = "approved" // by a person here, or by the rule of the machine that sent it
)

// noteInvited gives a new message a pass to each recipient who invited it. It runs in the
// transaction that stores the message, so that two cannot both be the one answer.
func noteInvited(tx *bolt.Tx, m Message, awaited []uint64) (err error) {
	recent := latestOf(tx, received, m.From.ID, time.Time{})
	open := openQuestions(tx, m, awaited, recent)
	question, isAnswer := answered(tx, m, awaited)
	isAnswer = isAnswer && m.Role != Progress
	for _, to := range m.To {
		answersThem := isAnswer && question.From == to.ID
		followsPost, postErr := followPost(tx, m, to.ID, recent)
		err = errors.Join(err, postErr)
		if m.Passes[to.ID] == "" && (answersThem || followsPost || slices.ContainsFunc(open, func(q Delivery) bool { return q.From == to.ID })) {
			err = errors.Join(err, editDelivery(tx, to.ID, m.ID, func(d *Delivery) { d.Pass = Invited }))
		}
	}
	// A question in return takes the place of the answer, and the exchange goes on until a real one.
	for _, q := range open {
		switch {
		case m.Ask && isAnswer && q.ID == question.ID:
			err = errors.Join(err, editDelivery(tx, m.From.ID, q.ID, func(d *Delivery) { d.AskedBack = true }))
		case q.AskedBack && !m.Ask && m.Role != Progress && (m.ReplyTo == q.ID || isAnswer && question.From == q.From):
			err = errors.Join(err, editDelivery(tx, m.From.ID, q.ID, func(d *Delivery) { d.AskedBack = false }))
		}
	}
	return err
}

// openQuestions returns the questions that a message's sender has read or names, and has not
// given a final answer to.
func openQuestions(tx *bolt.Tx, m Message, awaited []uint64, recent []Delivery) (open []Delivery) {
	for _, id := range slices.AppendSeq(slices.Clone(awaited), asks.ids(tx, m.From.ID, 0)) {
		question, err := loadDelivery(tx, m.From.ID, id)
		if err == nil && question.Reply == 0 && !question.IsWithheld() && (!question.Unread || id == m.ReplyTo) {
			open = append(open, question)
		}
	}
	for _, question := range recent {
		if question.AskedBack {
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
		if post, err := envelope(messages.get(tx, idKey(delivery.ID))); err == nil && post.Root() == m.Thread {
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

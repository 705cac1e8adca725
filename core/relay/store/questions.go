package store

import (
	"errors"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// OpenQuestions returns each delivery whose sender wants an answer and has not had it, by recipient and
// then oldest first. Callers share the slice, and must not change it.
func (s *Store) OpenQuestions() ([]Delivery, error) { return s.asksCache.current(s, asks) }

// listed returns the deliveries whose keys are in a bucket.
func (s *Store) listed(list bucket) (open []Delivery, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		return list.in(tx).ForEach(func(key, _ []byte) error {
			delivery, err := loadListed(tx, key)
			open = append(open, delivery)
			return err
		})
	})
	return open, err
}

// CloseQuestions takes questions off the list of those that are open, with no answer.
func (s *Store) CloseQuestions(questions []Delivery) error {
	return updateEach(s, questions, func(tx *bolt.Tx, question Delivery) error {
		s.publish(tx, Advanced, question.To, question.ID)
		return asks.in(tx).Delete(listKey(question.To, question.ID))
	})
}

// AddNotice stores a notice about unanswered questions. In the same transaction it notes the reason
// that the notice gives for each question, so that the asker is told each reason once.
func (s *Store) AddNotice(notice *Message, told map[DeliveryKey]api.Reason) error {
	return s.update(func(tx *bolt.Tx) error {
		for question, reason := range told {
			delivery, err := loadDelivery(tx, question.To, question.ID)
			if err != nil {
				return err
			}
			if delivery.Reply != 0 {
				return ErrAnswered
			}
			s.publish(tx, Advanced, question.To, question.ID)
			delivery.Noticed = append(delivery.Noticed, reason)
			if err := received.put(tx, listKey(question.To, question.ID), delivery); err != nil {
				return err
			}
			if delivery.There.Failed() { // no answer can come, and the asker now knows
				if err := asks.in(tx).Delete(listKey(question.To, question.ID)); err != nil {
					return err
				}
			}
		}
		if err := s.add(tx, notice); err != nil {
			return err
		}
		return editDelivery(tx, notice.To[0].ID, notice.ID, func(d *Delivery) { d.IsAnswer = true })
	})
}

// ErrAnswered refuses a notice or an automatic reply that an answer has overtaken.
var ErrAnswered = errors.New("the question has been answered")

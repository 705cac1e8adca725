package store

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
)

func TestTheCachedListsMatchTheStoreAfterEveryChange(t *testing.T) {
	s := emptyStore(t)
	random := rand.New(rand.NewPCG(1, 0))
	agents := []string{"a", "ab", "box:a", "box:b"}
	pick := func() Identity { return Identity{ID: agents[random.IntN(len(agents))]} }
	notice := func(uint64, string) Message { return NewNotice("held") }
	var sent []DeliveryKey
	send := func(from Identity, to string, replyTo uint64) error {
		m := Message{From: from, To: []Recipient{{Identity{ID: to}, NewID()}}, Ask: random.IntN(3) > 0, ReplyTo: replyTo, Waits: true, Later: true, Sent: time.Now()}
		err := s.AddSent(&m, nil)
		sent = append(sent, DeliveryKey{to, m.ID})
		return err
	}
	changes := []func(Delivery) error{
		func(Delivery) error { return send(pick(), pick().ID, 0) },
		func(d Delivery) error { return send(Identity{ID: d.To}, d.From, d.ID) },
		func(d Delivery) error { return s.MarkHanded(d.To, d.ID) },
		func(d Delivery) error { return s.MarkRead(d.To, d.ID) },
		func(d Delivery) error { return s.MarkPageRead(d.To, d.ID, 1, 2) },
		func(d Delivery) error { return s.MarkDeclined(d.To, []Delivery{d}) },
		func(d Delivery) error { return s.GiveUp(d.DeliveryKey) },
		func(d Delivery) error { return s.CloseQuestions([]Delivery{d}) },
		func(d Delivery) error { return s.HoldForRights(d.To, d.ID, api.Free, notice) },
		func(d Delivery) error { return s.PassOnKept(d.To, pick(), false) },
		func(d Delivery) error { return errorOf(s.Cancel(d.ID, nil)) },
		func(d Delivery) error { return errorOf(s.NoteShown([]string{d.To}, Message{ID: d.ID})) },
		func(d Delivery) error { return s.MarkTold(nil, d) },
		func(d Delivery) error { return s.KeepOpen(d.ID) },
		func(d Delivery) error { return errorOf(s.Delete(setOf(d.ID), false)) },
		func(d Delivery) error {
			_, err := s.Reassign(d.DeliveryKey, pick())
			return err
		},
		func(d Delivery) error {
			return s.NoteReportedStates(map[DeliveryKey]ReportedState{d.DeliveryKey: {api.Held, api.ForApproval}})
		},
		func(d Delivery) error {
			if d.Reply != 0 {
				return nil
			}
			return s.AddNotice(new(NewNotice("late", Recipient{Identity: Identity{ID: d.From}})), map[DeliveryKey]api.Reason{d.DeliveryKey: api.TurnEnded})
		},
	}
	for step := range 150 {
		testkit.Must(t, send(pick(), pick().ID, 0))
		for range 2 {
			which, key := random.IntN(len(changes)), sent[max(0, len(sent)-1-random.IntN(5))]
			if delivery, err := s.Delivery(key.To, key.ID); err == nil {
				testkit.Must(t, changes[which](delivery))
			}
			for list, cached := range map[bucket]func() ([]Delivery, error){asks: s.OpenQuestions, owed: s.Owed} {
				got, err := cached()
				testkit.Must(t, err)
				want, err := s.listed(list)
				if err != nil || !slices.EqualFunc(got, want, func(a, b Delivery) bool { return reflect.DeepEqual(a, b) }) {
					t.Fatalf("step %d, change %d: %s is out of date (%v)", step, which, list, err)
				}
			}
		}
	}
}

func TestTheCachedListsHaveAChangeByItsFirstEvent(t *testing.T) {
	s := emptyStore(t)
	testkit.Must(t, errorOf(s.OpenQuestions()))
	question := between("a", "b")
	question.Ask = true
	testkit.Must(t, s.update(func(tx *bolt.Tx) error {
		s.publish(tx, Stored, "", 0)
		tx.OnCommit(func() { // as soon as a listener could be woken
			if open, err := s.OpenQuestions(); len(open) != 1 || err != nil {
				t.Errorf("got %+v, %v", open, err)
			}
		})
		return s.add(tx, &question)
	}))
}

func errorOf[T any](_ T, err error) error { return err }

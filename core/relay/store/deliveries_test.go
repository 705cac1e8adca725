package store

import (
	"sync"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/testkit"
)

func TestWhichQuestionAMessageAnswers(t *testing.T) {
	const old, earlier, latest, unopened, anothers = 1, 2, 3, 4, 5
	for name, c := range map[string]struct {
		replyTo uint64
		awaited []uint64
		want    uint64
	}{
		"the latest that was read":    {want: latest},
		"the oldest awaited":          {awaited: []uint64{old, earlier}, want: old},
		"not an unread awaited one":   {awaited: []uint64{unopened}, want: latest},
		"not another's awaited one":   {awaited: []uint64{anothers}, want: latest},
		"the one it names":            {replyTo: unopened, awaited: []uint64{old}, want: unopened},
		"none, if it names another's": {replyTo: anothers},
	} {
		s := opened(t, nil)
		toWeb := []Recipient{{web.Identity, "ref"}}
		now := time.Now()
		testkit.Must(t, s.Add(
			&Message{From: alice.Identity, To: toWeb, Sent: then},
			&Message{From: alice.Identity, To: toWeb, Sent: now},
			&Message{From: alice.Identity, To: toWeb, Sent: now},
			&Message{From: alice.Identity, To: toWeb, Sent: now},
			&Message{From: Identity{ID: "bob"}, To: toWeb, Sent: now},
		))
		testkit.Must(t, s.MarkRead(web.ID, old, earlier, latest, anothers))
		testkit.Must(t, s.AddSent(&Message{From: web.Identity, To: []Recipient{{Identity: alice.Identity}}, Sent: now, ReplyTo: c.replyTo}, c.awaited))
		for id := uint64(old); id <= anothers; id++ {
			if question, err := s.Delivery(web.ID, id); err != nil || (question.Reply != 0) != (id == c.want) {
				t.Errorf("%s: question %d is %+v, %v", name, id, question, err)
			}
		}
	}
}

func TestWritesThatComeTogetherAreAllStored(t *testing.T) {
	s := opened(t, nil)
	batch := make([]Message, 100)
	var writers sync.WaitGroup
	for i := range batch {
		writers.Go(func() {
			batch[i].Text = NewID()
			err := s.Add(&batch[i])
			if stored, _ := s.Message(batch[i].ID); err != nil || stored.Text != batch[i].Text {
				t.Errorf("write %d returned before it was stored: %v", i, err)
			}
		})
	}
	writers.Wait()
}

func TestTheLookBackFindsAQuestionBehindOthersThatDoNotFit(t *testing.T) {
	s := opened(t, nil)
	now := time.Now()
	ask := func(from Identity, channel string) uint64 {
		m := Message{From: from, To: []Recipient{{web.Identity, NewID()}}, Sent: now, Channel: channel}
		testkit.Must(t, s.Add(&m))
		return m.ID
	}
	reply := func(to uint64) uint64 {
		m := Message{From: web.Identity, To: []Recipient{{Identity: alice.Identity}}, Sent: now, ReplyTo: to}
		testkit.Must(t, s.Add(&m))
		return m.ID
	}
	open := ask(alice.Identity, "")
	ask(alice.Identity, "") // stays unread
	closed := ask(alice.Identity, "")
	testkit.Must(t, s.MarkRead(web.ID, open, closed, ask(Identity{ID: "bob"}, ""), ask(alice.Identity, "general")))
	ask(alice.Identity, "") // and so does this
	reply(closed)
	answer := reply(0)
	reply(0)
	all, err := s.Recent(web.ID, time.Time{})
	testkit.Must(t, err)
	for _, question := range all {
		if question.ID != closed && (question.ID == open && question.Reply != answer || question.ID != open && question.Reply != 0) {
			t.Errorf("got %+v, want only %d answered by %d", question, open, answer)
		}
	}
}

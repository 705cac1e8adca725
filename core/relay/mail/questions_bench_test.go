package mail

import (
	"fmt"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

// BenchmarkSendWithOpenQuestions times a send and a read, each way, with an idle session that has read
// some questions and answered none. The work in the background takes about one round a second,
// however many messages are sent, so a round is timed apart.
func BenchmarkSendWithOpenQuestions(b *testing.B) {
	for _, open := range []int{0, 2000} {
		rig := relaytest.New(b)
		gate := Gate{Store: rig.Store, Roster: rig.Roster}
		tracker := &Tracker{Store: rig.Store, Roster: rig.Roster, Gate: gate, Log: rig.Log}
		office := &Office{Store: rig.Store, Roster: rig.Roster, Gate: gate, Outcomes: tracker}
		collector := &Collector{Office: office, Log: rig.Log}
		_, session := rig.Session()
		person, err := rig.Roster.Visit(roster.Agent{Agent: store.Agent{Identity: store.Identity{Name: "alice"}}})
		testkit.Must(b, err)
		var questions []*store.Message
		for range open {
			questions = append(questions, &store.Message{From: person.Identity, To: []store.Recipient{session.AsRecipient()}, Ask: true, Sent: time.Now()})
		}
		testkit.Must(b, rig.Store.Add(questions...))
		var ids []uint64
		told := map[store.DeliveryKey]api.Reason{}
		for _, question := range questions {
			ids = append(ids, question.ID)
			told[store.DeliveryKey{To: session.ID, ID: question.ID}] = api.TurnEnded
		}
		testkit.Must(b, rig.Store.MarkRead(session.ID, ids...))
		testkit.Must(b, rig.Store.AddNotice(new(store.NewNotice("no answer", person.AsRecipient())), told))

		b.Run(fmt.Sprint("open=", open, "/send"), func(b *testing.B) {
			for b.Loop() {
				receipt, err := office.Submit(person, Draft{To: session.Name, Text: "text"})
				testkit.Must(b, err)
				testkit.Must(b, rig.Store.MarkRead(session.ID, receipt.ID))
				aside := store.Message{From: session.Identity, To: []store.Recipient{person.AsRecipient()}, Purpose: api.PurposeAside, Sent: time.Now()}
				testkit.Must(b, rig.Store.AddSent(&aside, nil)) // Submit would stop at a session's rate limit
			}
		})
		b.Run(fmt.Sprint("open=", open, "/round"), func(b *testing.B) {
			for b.Loop() {
				_, err := tracker.noticeRound(map[reasonKey]time.Time{})
				testkit.Must(b, err)
				_, err = collector.Round()
				testkit.Must(b, err)
			}
		})
	}
}

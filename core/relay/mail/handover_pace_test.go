package mail

import (
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	burst    = 28
	interval = 2 * time.Second
	backlog  = 45
)

func TestPaceAllowsABurstThenOneAnInterval(t *testing.T) {
	pace := newPace(tool.Limits{Burst: burst, Interval: interval, Backlog: backlog})
	idle, now := api.StatusIdle, time.Now()
	for range 2 {
		for i := range burst + 3 {
			want := time.Duration(0)
			if i >= burst {
				want = interval
			}
			if got := pace.delay(idle, now); got != want {
				t.Fatalf("delivery %d waits %v, want %v", i, got, want)
			}
			now = now.Add(want)
			pace.count(now)
		}
		now = now.Add(time.Hour)
	}
}

func TestPaceDoesNotOverfillABusySession(t *testing.T) {
	pace := newPace(tool.Limits{Burst: burst, Interval: interval, Backlog: backlog})
	busy, now := api.StatusBusy, time.Now()
	delivered := 0
	for ; delivered < 100 && pace.delay(busy, now) == 0; delivered++ {
		pace.count(now)
		now = now.Add(time.Minute)
	}
	if delivered != backlog || pace.delay("idle", now) != 0 {
		t.Errorf("%d deliveries while busy, want %d and more once idle", delivered, backlog)
	}
}

func TestABusySessionThatKeepsReadingHasNoBacklog(t *testing.T) {
	s, rig := withFakeTool(t)
	rig.Fake.Status = "busy"
	v, session := rig.Session()
	c := &courier{pace: newPace(tool.Limits{Backlog: 2, Interval: time.Nanosecond})}
	send := func() uint64 {
		message := &store.Message{To: []store.Recipient{{Identity: session.Identity, Ref: store.NewID()}}}
		testkit.Must(t, rig.Store.Add(message))
		attempt(t, s, v, session, c)
		return message.ID
	}
	for range 5 {
		testkit.Must(t, rig.Store.MarkRead(session.ID, send()))
	}
	for range 5 {
		send()
	}
	if len(rig.Fake.Handed) != 5+2 {
		t.Errorf("%d deliveries, want the 5 that were read and a backlog of 2", len(rig.Fake.Handed))
	}
}

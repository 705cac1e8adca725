package server

import (
	"testing"
	"time"

	"agentrelay.invalid/relay/core/internal/tool"
)

const (
	burst    = 28
	interval = 2 * time.Second
	backlog  = 45
)

func TestPaceAllowsABurstThenOneAnInterval(t *testing.T) {
	pace := pace{Limits: tool.Limits{Burst: burst, Interval: interval, Backlog: backlog}}
	idle, now := "idle", time.Now()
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
	pace := pace{Limits: tool.Limits{Burst: burst, Interval: interval, Backlog: backlog}}
	busy, now := "busy", time.Now()
	delivered := 0
	for ; delivered < 100 && pace.delay(busy, now) == 0; delivered++ {
		pace.count(now)
		now = now.Add(time.Minute)
	}
	if delivered != backlog || pace.delay("idle", now) != 0 {
		t.Errorf("%d deliveries while busy, want %d and more once idle", delivered, backlog)
	}
}

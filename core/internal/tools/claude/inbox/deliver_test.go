package inbox

import (
	"testing"
	"time"
)

func TestPaceAllowsABurstThenOneAnInterval(t *testing.T) {
	var pace Pace
	idle, now := Session{Status: "idle"}, time.Now()
	for range 2 {
		for i := range burst + 3 {
			want := time.Duration(0)
			if i >= burst {
				want = interval
			}
			if got := pace.Delay(idle, now); got != want {
				t.Fatalf("delivery %d waits %v, want %v", i, got, want)
			}
			now = now.Add(want)
			pace.Count(now)
		}
		now = now.Add(time.Hour)
	}
}

func TestPaceDoesNotOverfillABusySession(t *testing.T) {
	var pace Pace
	busy, now := Session{Status: "busy"}, time.Now()
	delivered := 0
	for ; delivered < 100 && pace.Delay(busy, now) == 0; delivered++ {
		pace.Count(now)
		now = now.Add(time.Minute)
	}
	if delivered != backlog || pace.Delay(Session{Status: "idle"}, now) != 0 {
		t.Errorf("%d deliveries while busy, want %d and more once idle", delivered, backlog)
	}
}

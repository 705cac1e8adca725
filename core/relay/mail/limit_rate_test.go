package mail

import (
	"testing"
	"time"

	"agentrelay.invalid/relay/core/relay/store"
)

func TestTheWindowOfSendsSlides(t *testing.T) {
	var sends sendCounter
	start := time.Now()
	allowed := func(second int) bool {
		return sends.allow(store.Message{Sent: start.Add(time.Duration(second) * time.Second)}) == nil
	}
	for second := range 200 {
		if want := second%60 < 30; allowed(second) != want {
			t.Fatalf("at one send a second, the one at %d s: want allowed = %v", second, want)
		}
	}
}

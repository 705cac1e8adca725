package outcome

import (
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/mail"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
)

func TestWhoeverAsksHearsThatASessionCannotBeWoken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tm := newTeam(t)
		tm.stop()
		tm.Fake.CannotBeWoken = true
		tm.start()
		tm.setStatus("fake-a", tool.Idle)
		question := tm.send(lead, mail.Draft{To: "fake-a,fake-b", Ask: true})

		view, sender := tm.view(), tm.member(lead)
		sent := time.Now()
		receipt := tm.tracker.Complete(t.Context(), view, sender, wire.Receipt{ID: question, To: []string{"fake-a"}})
		if got := receipt.Stands["fake-a"]; got != wire.StandsNeedsPrompt || time.Since(sent) > 0 {
			t.Errorf("after %v, the receipt says %q", time.Since(sent), got)
		}
		tm.hears(5*time.Second, "@fake-a is idle and cannot be woken")
		tm.hears(time.Minute, "@fake-b has not read it. It cannot be woken")
		tm.hears(time.Hour)
	})
}

package mail

import (
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/api"
)

func TestWhoeverAsksHearsThatASessionCannotBeWoken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tm := newTeam(t)
		tm.stop()
		tm.Fake.CannotBeWoken = true
		tm.start()
		tm.setStatus("fake-a", api.StatusIdle)
		question := tm.send(lead, Draft{To: "fake-a,fake-b", Ask: true})

		view, sender := tm.view(), tm.member(lead)
		sent := time.Now()
		receipt := tm.tracker.AddHandOvers(t.Context(), view, sender, api.Receipt{ID: question, To: []string{"fake-a"}})
		if got := receipt.HandOvers["fake-a"]; got != api.HandOverNeedsPrompt || time.Since(sent) > 0 {
			t.Errorf("after %v, the receipt says %q", time.Since(sent), got)
		}
		tm.hears(5*time.Second, "@fake-a is idle and cannot be woken")
		tm.hears(time.Minute, "@fake-b has not read it. It cannot be woken")
		tm.hears(time.Hour)
	})
}

package screens

import (
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
)

func TestOnlyALateMessageSaysWhenItWasWritten(t *testing.T) {
	arrived := time.Date(2026, time.March, 2, 9, 0, 0, 0, time.Local)
	for written, want := range map[time.Time]string{
		{}:                           "Mar 2 09:00\n",
		arrived.Add(-time.Second):    "Mar 2 09:00\n",
		arrived.Add(-20 * time.Hour): "Mar 2 09:00 (written Mar 1 13:00)\n",
	} {
		if got := InboxText([]api.Message{{From: "bob@box", Sent: arrived, Written: written}}); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

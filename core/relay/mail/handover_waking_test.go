package mail

import (
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

func TestASessionThatCannotBeWokenIsRemindedAtItsPromptsAndNotWatched(t *testing.T) {
	s, rig := withFakeTool(t)
	rig.Fake.CannotBeWoken = true
	_, session := rig.Session()
	testkit.Must(t, rig.Store.Add(&store.Message{To: []store.Recipient{{Identity: session.Identity, Ref: "ref"}}}))
	for prompt, want := range []int{1, 1, 1, 1, 0} {
		for range 5 {
			next, err := s.remindRound(map[string]idlePeriod{}, time.Now())
			testkit.Must(t, err)
			if next != 0 {
				t.Fatalf("the relay looks again after %v", next)
			}
		}
		text, err := s.Collect(rig.Session())
		testkit.Must(t, err)
		if got := strings.Count(text, "[read & reply"); got != want {
			t.Errorf("prompt %d brings %d pointers, want %d", prompt+1, got, want)
		}
	}
}

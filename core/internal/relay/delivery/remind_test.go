package delivery

import (
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/relaytest"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tool"
)

// leaveUnread sends the fake session a message, and watches it for five minutes.
func leaveUnread(t *testing.T, s *Service, rig *relaytest.Rig) (handedAt []int, watching bool) {
	_, session := rig.Session()
	testkit.Must(t, rig.Store.Add(&store.Message{To: []store.Recipient{{Party: session.Party, Ref: "ref"}}}))
	return passTime(t, s, rig)
}

// passTime returns the seconds at which a pointer was handed over, and whether the relay still watches.
func passTime(t *testing.T, s *Service, rig *relaytest.Rig) (handedAt []int, watching bool) {
	v, session := rig.Session()
	rig.Fake.Handed = nil
	spells := map[string]idleSpell{}
	start := time.Now()
	for second := range 300 {
		next, err := s.remindRound(spells, start.Add(time.Duration(second)*time.Second))
		testkit.Must(t, err)
		watching = next != 0
		_, err = s.deliverTo(v, session, &courier{})
		testkit.Must(t, err)
		if len(rig.Fake.Handed) > len(handedAt) {
			handedAt = append(handedAt, second)
		}
	}
	return handedAt, watching
}

func TestAnIdleSessionIsRemindedThreeTimes(t *testing.T) {
	s, rig := withFakeTool(t)
	handedAt, watching := leaveUnread(t, s, rig)
	if want := []int{0, 11, 42, 163}; !slices.Equal(handedAt, want) || watching {
		t.Errorf("handed at %v, want %v; still watching: %v", handedAt, want, watching)
	}
	for i, text := range rig.Fake.Handed[1:] {
		if !strings.HasPrefix(text, rig.Fake.Handed[0]) || text == rig.Fake.Handed[i] {
			t.Errorf("a reminder must hold the pointer, and differ from the text before it:\n%s", text)
		}
	}
}

func TestNoReminderPassesAHoldOrInterruptsWork(t *testing.T) {
	for name, change := range map[string]func(*relaytest.Fake){
		"held":        func(f *relaytest.Fake) { f.Blocked = tool.Obstacle{Cause: "a setting"} },
		"busy":        func(f *relaytest.Fake) { f.Status = "busy" },
		"at a prompt": func(f *relaytest.Fake) { f.Status = "waiting" },
	} {
		t.Run(name, func(t *testing.T) {
			s, rig := withFakeTool(t)
			change(rig.Fake)
			if handedAt, watching := leaveUnread(t, s, rig); len(handedAt) != 1 || !watching {
				t.Errorf("handed at %v; still watching: %v", handedAt, watching)
			}
		})
	}
}

func TestAMessageThatThePersonMayHaveDeclinedIsNotRepeated(t *testing.T) {
	for mayHold, want := range map[bool]int{true: 0, false: len(reminderDelays)} {
		s, rig := withFakeTool(t)
		rig.Fake.Holds = mayHold
		rig.Fake.Status = "waiting"
		leaveUnread(t, s, rig)
		rig.Fake.Status = "idle"
		if handedAt, watching := passTime(t, s, rig); len(handedAt) != want || watching {
			t.Errorf("may hold = %v: handed at %v; still watching: %v", mayHold, handedAt, watching)
		}
	}
}

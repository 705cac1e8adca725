package server

import (
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tool"
)

// leaveUnread sends the fake session a message, and watches it for five minutes.
func leaveUnread(t *testing.T, s *server, fake *fakeTool) (handedAt []int, watching bool) {
	_, session := fakeSession(t, s)
	testkit.Must(t, s.store.Add(&store.Message{To: []store.Recipient{{Party: session.Party, Ref: "ref"}}}))
	return passTime(t, s, fake)
}

// passTime returns the seconds at which a pointer was handed over, and whether the relay still watches.
func passTime(t *testing.T, s *server, fake *fakeTool) (handedAt []int, watching bool) {
	v, session := fakeSession(t, s)
	fake.handed = nil
	lulls := map[string]lull{}
	start := time.Now()
	for second := range 300 {
		next, err := s.remindRound(lulls, start.Add(time.Duration(second)*time.Second))
		testkit.Must(t, err)
		watching = next != 0
		_, err = s.deliverTo(v, session, &courier{})
		testkit.Must(t, err)
		if len(fake.handed) > len(handedAt) {
			handedAt = append(handedAt, second)
		}
	}
	return handedAt, watching
}

func TestAnIdleSessionIsRemindedThreeTimes(t *testing.T) {
	s, fake := withFakeTool(t)
	handedAt, watching := leaveUnread(t, s, fake)
	if want := []int{0, 11, 42, 163}; !slices.Equal(handedAt, want) || watching {
		t.Errorf("handed at %v, want %v; still watching: %v", handedAt, want, watching)
	}
	for i, text := range fake.handed[1:] {
		if !strings.HasPrefix(text, fake.handed[0]) || text == fake.handed[i] {
			t.Errorf("a reminder must hold the pointer, and differ from the text before it:\n%s", text)
		}
	}
}

func TestNoReminderPassesAHoldOrInterruptsWork(t *testing.T) {
	for name, change := range map[string]func(*fakeTool){
		"held":        func(f *fakeTool) { f.obstacle = tool.Obstacle{Cause: "a setting"} },
		"busy":        func(f *fakeTool) { f.status = "busy" },
		"at a prompt": func(f *fakeTool) { f.status = "waiting" },
	} {
		t.Run(name, func(t *testing.T) {
			s, fake := withFakeTool(t)
			change(fake)
			if handedAt, watching := leaveUnread(t, s, fake); len(handedAt) != 1 || !watching {
				t.Errorf("handed at %v; still watching: %v", handedAt, watching)
			}
		})
	}
}

func TestAMessageThatThePersonMayHaveDeclinedIsNotRepeated(t *testing.T) {
	for mayHold, want := range map[bool]int{true: 0, false: len(reminderDelays)} {
		s, fake := withFakeTool(t)
		fake.mayHold = mayHold
		fake.status = "waiting"
		leaveUnread(t, s, fake)
		fake.status = "idle"
		if handedAt, watching := passTime(t, s, fake); len(handedAt) != want || watching {
			t.Errorf("may hold = %v: handed at %v; still watching: %v", mayHold, handedAt, watching)
		}
	}
}

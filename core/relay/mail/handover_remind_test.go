package mail

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// leaveUnread sends the fake session a message, and watches it for five minutes.
func leaveUnread(t *testing.T, s *Deliverer, rig *relaytest.Rig) (handedAt []int, watching bool) {
	_, session := rig.Session()
	testkit.Must(t, rig.Store.Add(&store.Message{To: []store.Recipient{{Identity: session.Identity, Ref: "ref"}}}))
	return passTime(t, s, rig)
}

// passTime returns the seconds at which a pointer was handed over, and whether the relay still watches.
func passTime(t *testing.T, s *Deliverer, rig *relaytest.Rig) (handedAt []int, watching bool) {
	v, session := rig.Session()
	rig.Fake.Handed = nil
	periods := map[string]idlePeriod{}
	start := time.Now()
	for second := range 300 {
		next, err := s.remindRound(periods, start.Add(time.Duration(second)*time.Second))
		testkit.Must(t, err)
		watching = next != 0
		attempt(t, s, v, session, &courier{pace: newPace(tool.Limits{})})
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

// runFor runs the real service on the test's clock, and returns the times of its hand-overs.
func runFor(t *testing.T, s *Deliverer, rig *relaytest.Rig, length time.Duration) (handedAt []time.Duration) {
	time.Sleep(roster.Tick) // the last scan goes out of date
	rig.Fake.Handed = nil
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	defer running.Wait()
	defer stop()
	for start := time.Now(); time.Since(start) < length; time.Sleep(5 * time.Second) {
		synctest.Wait()
		rig.Fake.Lock()
		if len(rig.Fake.Handed) > len(handedAt) {
			handedAt = append(handedAt, time.Since(start))
		}
		rig.Fake.Unlock()
	}
	return handedAt
}

func queueFrom(t *testing.T, rig *relaytest.Rig, sender store.Identity) {
	_, session := rig.Session()
	testkit.Must(t, rig.Store.Add(&store.Message{From: sender, Sent: time.Now(), To: []store.Recipient{{Identity: session.Identity, Ref: store.NewID()}}}))
}

func TestTriesGoOnForADayWhileTurnsFail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, rig := withFakeTool(t)
		rig.Fake.LastTurn.Failure = "429 rate limit"
		queueFrom(t, rig, store.Identity{})
		handedAt := runFor(t, s, rig, 25*time.Hour)
		for i, at := range handedAt[1:] {
			if gap := at - handedAt[i]; handedAt[i] < 10*time.Minute && gap > 2*time.Minute || at > time.Hour && gap < 20*time.Minute {
				t.Errorf("a gap of %v before the try at %v", gap, at)
			}
		}
		if last := handedAt[len(handedAt)-1]; last < 23*time.Hour || last > 24*time.Hour {
			t.Errorf("the last try was at %v", last)
		}
		rig.Fake.LastTurn.Failure = ""
		if reminders := runFor(t, s, rig, 10*time.Minute); len(reminders) != len(reminderDelays) {
			t.Errorf("once its turns work, it is reminded at %v", reminders)
		}
	})
}

func TestAnInterruptedSessionIsHandedOnlyWhatPeopleSend(t *testing.T) {
	for name, release := range map[string]func(*relaytest.Rig){
		"the person types there": func(rig *relaytest.Rig) { rig.Fake.LastTurn.Interrupted = false },
		"the person resumes it":  func(rig *relaytest.Rig) { _, _ = rig.Roster.SetPaused("fake-api", "", false) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, rig := withFakeTool(t)
				other := store.Identity{ID: "other", Name: "other"}
				queueFrom(t, rig, other)
				runFor(t, s, rig, time.Second)
				rig.Fake.LastTurn.Interrupted = true
				queueFrom(t, rig, other)
				if handedAt := runFor(t, s, rig, time.Hour); len(handedAt) > 0 {
					t.Errorf("handed %q after Esc", rig.Fake.Handed)
				}
				alice, err := rig.Roster.Visit(roster.Agent{Agent: store.Agent{Identity: store.Identity{Name: "alice"}}})
				testkit.Must(t, err)
				queueFrom(t, rig, alice.Identity)
				runFor(t, s, rig, time.Minute)
				if all := strings.Join(rig.Fake.Handed, ""); !strings.Contains(all, "@alice") || strings.Contains(all, "@other") {
					t.Errorf("handed %q, want only the person's", all)
				}
				release(rig)
				runFor(t, s, rig, time.Minute)
				if !strings.Contains(strings.Join(rig.Fake.Handed, ""), "@other") {
					t.Errorf("handed only %q", rig.Fake.Handed)
				}
			})
		})
	}
}

func TestEscHoldsAgainAfterAResumeThoughNoSearchSawTheTurnBetween(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, rig := withFakeTool(t)
		rig.Fake.LastTurn.Interrupted = true
		_, err := rig.Roster.SetPaused("fake-api", "", false)
		testkit.Must(t, err)
		time.Sleep(time.Hour)
		rig.Fake.Turns++
		queueFrom(t, rig, store.Identity{ID: "other", Name: "other"})
		if handedAt := runFor(t, s, rig, time.Hour); len(handedAt) > 0 {
			t.Errorf("handed %q after the second Esc", rig.Fake.Handed)
		}
	})
}

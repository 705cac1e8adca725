package server

import (
	"errors"
	"sync"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/testkit"
)

func TestRequestsShareAScanUntilItIsOutOfDate(t *testing.T) {
	var all scans
	searches := 0
	expect := func(want int, d demand) {
		t.Helper()
		d.patience = time.Hour
		var requests sync.WaitGroup
		for range 20 {
			requests.Go(func() {
				_ = all.await("tool", d, func() error { searches++; return nil })
			})
		}
		requests.Wait()
		if searches != want {
			t.Errorf("%d searches, want %d", searches, want)
		}
	}
	expect(1, demand{})
	expect(1, demand{})
	expect(2, demand{stamp: "a record came"})
	expect(3, demand{stamp: "a record came", since: time.Now()})

	failure := errors.New("the disk is full")
	if err := all.await("tool", demand{patience: time.Hour}, func() error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	expect(4, demand{})
}

func TestAFinderThatHangsHoldsUpNoRequest(t *testing.T) {
	s, fake := withFakeTool(t)
	fakeSession(t, s)
	fake.mu.Lock()
	for range 3 {
		fakeSession(t, s) // as it was last seen
		_, err := s.roster.person(member{Agent: store.Agent{Party: store.Party{Name: "alice"}}})
		testkit.Must(t, err)
	}
	fake.status = "busy"
	hung := s.scans.joinOrStart("fake", demand{since: time.Now()}, nil)
	fake.mu.Unlock()
	<-hung.done
	if got := s.roster.current.Load().holder("fake-api").status; got != "busy" || fake.searches != 2 {
		t.Errorf("%s after %d searches, want busy after 2", got, fake.searches)
	}
}

func TestAFollowerHearsOfAChangeOfStatus(t *testing.T) {
	s, fake := withFakeTool(t)
	fakeSession(t, s)
	changed := s.changes.next()
	fakeSession(t, s)
	select {
	case <-changed:
		t.Error("a scan that found nothing new woke the followers")
	default:
	}
	fake.status = "waiting"
	defer s.followSessions()()
	select {
	case <-changed:
	case <-time.After(time.Minute):
		t.Error("no news")
	}
}

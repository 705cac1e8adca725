package roster_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAFinderThatHangsHoldsUpNoRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := relaytest.New(t)
		rig.Session()
		release := make(chan struct{})
		rig.Fake.OnSearch = func() { <-release }
		for range 3 {
			time.Sleep(time.Millisecond)
			rig.Session() // as it was last seen
			_, err := rig.Roster.Visit(roster.Agent{Agent: store.Agent{Identity: store.Identity{Name: "alice"}}})
			testkit.Must(t, err)
		}
		rig.Fake.Status = api.StatusBusy
		_, session := rig.Session()
		close(release)
		synctest.Wait()
		if got := rig.Roster.ByID(session.ID).Status; got != "busy" || rig.Fake.Searches != 2 {
			t.Errorf("%s after %d searches, want busy after 2", got, rig.Fake.Searches)
		}
	})
}

func TestAToolIsScannedAgainAfterItsFinderHungOrPanicked(t *testing.T) {
	for name, fault := range map[string]func(context.Context){
		"hung":     func(ctx context.Context) { <-ctx.Done() },
		"panicked": func(context.Context) { panic("a fault of ours") },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				rig := relaytest.New(t)
				t.Cleanup(synctest.Wait)
				rig.Session()
				var faulted atomic.Bool
				rig.Fake.OnSearch = func() {
					if !faulted.Swap(true) {
						fault(t.Context())
					}
				}
				rig.Fake.Status = api.StatusBusy
				time.Sleep(time.Second)
				if _, session := rig.Session(); session.Status != api.StatusIdle {
					t.Errorf("it is %s, want it as it was last seen", session.Status)
				}
				time.Sleep(time.Minute)
				if _, session := rig.Session(); session.Status != api.StatusBusy {
					t.Errorf("it is still %s", session.Status)
				}
			})
		})
	}
}

func TestAFollowerHearsOfAChangeOfStatus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := relaytest.New(t)
		_, session := rig.Session()
		listener := rig.Store.Events.Listen(func(e store.Event) bool { return e.Agent == session.ID })
		go rig.Roster.Run(t.Context())
		defer rig.Roster.Follow()()
		if listener.Wait(t.Context(), time.Minute+time.Millisecond) {
			t.Error("a scan that found nothing new woke the followers")
		}
		rig.Fake.Lock()
		rig.Fake.Status = api.StatusWaiting
		rig.Fake.Unlock()
		if !listener.Wait(t.Context(), time.Minute) {
			t.Error("no news")
		}
	})
}

func TestFollowersShareOneSearchASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := relaytest.New(t)
		go rig.Roster.Run(t.Context())
		var stops []func()
		for range 20 {
			stops = append(stops, rig.Roster.Follow())
		}
		time.Sleep(10*time.Second + time.Millisecond)
		for _, stop := range stops {
			stop()
		}
		time.Sleep(time.Hour)
		synctest.Wait()
		if rig.Fake.Searches != 10 {
			t.Errorf("%d searches, want 10 and none after the last follower left", rig.Fake.Searches)
		}
	})
}

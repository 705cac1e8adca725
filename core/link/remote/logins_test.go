package remote

import (
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/testkit"
)

// loginTimes has each shell log in five times, all side by side, and returns the times in order.
func loginTimes(t *testing.T, shells ...Shell) (times []time.Time) {
	var mu sync.Mutex
	var running sync.WaitGroup
	for _, shell := range shells {
		running.Go(func() {
			for range 5 {
				testkit.Must(t, shell.awaitTurn(t.Context()))
				mu.Lock()
				times = append(times, time.Now())
				mu.Unlock()
			}
		})
	}
	running.Wait()
	slices.SortFunc(times, time.Time.Compare)
	return times
}

func wantWithinBound(t *testing.T, times []time.Time) {
	t.Helper()
	for i := range times[4:] {
		if apart := times[i+4].Sub(times[i]); apart <= 30*time.Second {
			t.Errorf("five logins in %v", apart)
		}
	}
}

func savedLogins(path string) *Logins {
	logins := NewLogins(path)
	logins.StartSaving()
	return logins
}

func TestAllWhoLogInToAHostShareOneBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		logins, began := NewLogins(""), time.Now()
		times := loginTimes(t, Shell{Host: "box", Logins: logins}, Shell{Host: "me@Box", Logins: logins}, Shell{Host: "ssh://box:22", Logins: logins})
		wantWithinBound(t, times)
		if !times[3].Equal(began) {
			t.Errorf("the fourth login waited %v", times[3].Sub(began))
		}
		began = time.Now()
		if other := loginTimes(t, Shell{Host: "other", Logins: logins}); !other[3].Equal(began) {
			t.Error("another host's logins waited")
		}
	})
}

func TestLoginsAreSavedOnlyWhenAskedAndThenCountForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "hub", "logins.json")
		command := NewLogins(path)
		command.count("box")
		if disk.Exists(filepath.Dir(path)) {
			t.Fatal("a login was saved before that was allowed")
		}
		command.StartSaving()
		for range maxLogins - 1 {
			if wait := savedLogins(path).count("box"); wait != 0 {
				t.Fatalf("a restarted relay waits %v", wait)
			}
		}
		if wait := NewLogins(path).count("box"); wait != loginWindow {
			t.Errorf("the fifth login waits %v", wait)
		}
	})
}

func TestTheBoundHoldsWithoutItsFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		damaged, removed := filepath.Join(t.TempDir(), "logins.json"), filepath.Join(t.TempDir(), "links")
		testkit.Write(t, damaged, "damaged")
		for _, path := range []string{damaged, filepath.Join(removed, "hub", "logins.json")} {
			wantWithinBound(t, loginTimes(t, Shell{Host: "box", Logins: savedLogins(path)}))
		}
		if disk.Exists(removed) {
			t.Error("a folder that had been removed is back")
		}
	})
}

func TestAClockThatIsSetBackHoldsUpNoLogin(t *testing.T) {
	path := filepath.Join(t.TempDir(), "logins.json")
	for range maxLogins {
		savedLogins(path).count("box")
	}
	synctest.Test(t, func(t *testing.T) { // whose clock starts in the year 2000
		if wait := NewLogins(path).count("box"); wait != 0 {
			t.Errorf("it waits %v", wait)
		}
	})
}

func TestCommandsThatCountAsLogins(t *testing.T) {
	for command, want := range map[string]bool{"ssh -J a b": true, "/usr/bin/ssh box": true, "tsh ssh box": true, "docker exec -i sshd": false} {
		if got := (Shell{Via: command}).UsesSSH(); got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}

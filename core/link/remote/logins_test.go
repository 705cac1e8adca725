package remote

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/testkit"
)

func countedHome(t *testing.T) (env []string, timesPath string) {
	home := t.TempDir()
	t.Cleanup(func() { _ = os.Remove(LoginTimesPath(home)) })
	return []string{"HOME=" + home}, LoginTimesPath(home)
}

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

func TestAllWhoLogInToAHostShareOneBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env, _ := countedHome(t)
		began := time.Now()
		times := loginTimes(t, Shell{Host: "box", Env: env}, Shell{Host: "me@Box", Env: env}, Shell{Host: "ssh://box:22", Env: env})
		wantWithinBound(t, times)
		if !times[3].Equal(began) {
			t.Errorf("the fourth login waited %v", times[3].Sub(began))
		}
		began = time.Now()
		if other := loginTimes(t, Shell{Host: "other", Env: env}); !other[3].Equal(began) {
			t.Error("another host's logins waited")
		}
	})
}

func TestTheBoundHoldsWhateverIsInPlaceOfItsFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env, path := countedHome(t)
		testkit.Write(t, path, "damaged")
		wantWithinBound(t, loginTimes(t, Shell{Host: "box", Env: env}))

		target := filepath.Join(t.TempDir(), "precious")
		testkit.Write(t, target, "precious")
		testkit.Must(t, os.Remove(path))
		testkit.Must(t, os.Symlink(target, path))
		wantWithinBound(t, loginTimes(t, Shell{Host: "box", Env: env}))
		if testkit.Read(t, target) != "precious" {
			t.Error("the times were written through a symlink")
		}
	})
}

func TestAClockThatIsSetBackDelaysOnlyOneWindow(t *testing.T) {
	env, _ := countedHome(t)
	shell := Shell{Host: "box", Env: env}
	for range maxLogins {
		testkit.Must(t, shell.awaitTurn(t.Context()))
	}
	synctest.Test(t, func(t *testing.T) { // whose clock starts in the year 2000
		began := time.Now()
		testkit.Must(t, shell.awaitTurn(t.Context()))
		if waited := time.Since(began); waited != loginWindow {
			t.Errorf("waited %v", waited)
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

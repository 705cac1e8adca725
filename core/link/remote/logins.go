package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"syscall"
	"time"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/printable"
)

// `ufw limit ssh` rejects the sixth connection in 30 s from one address, and counts those that it rejects.
// So that the person can always log in themselves, relay makes at most maxLogins to one host in that time.
const (
	maxLogins = 4
	// loginWindow has two seconds to spare, since the server sees each login a little after it is counted here.
	loginWindow = 32 * time.Second
)

// LoginTimesPath is the file that holds the times of the latest logins from a home, for the relay and
// the person's commands together. It is outside the home because a dry run logs in too, and
// because the count must outlast an unlink or an uninstall.
func LoginTimesPath(home string) string {
	return fmt.Sprintf("/tmp/agent-relay-logins-%d-%.16s", os.Geteuid(), disk.Digest([]byte(home)))
}

// awaitTurn waits until one more login is within the bound, and counts it.
func (s Shell) awaitTurn(ctx context.Context) error {
	for ctx.Err() == nil {
		wait, err := countLogin(LoginTimesPath(s.getenv("HOME")), cmp.Or(s.Via, HostIn(s.Host)))
		if err != nil { // with no count to go by, each login waits for its share of the window
			return sleep(ctx, loginWindow/maxLogins)
		}
		if wait == 0 {
			return nil
		}
		if terminal, err := openTerminal(); err == nil {
			fmt.Fprintf(terminal, "Waiting %d s before `%s`, as servers lock out those who log in too often.\n", wait/time.Second+1, printable.Line(s.String()))
			terminal.Close()
		}
		_ = sleep(ctx, wait) // the loop's condition sees its error
	}
	return ctx.Err()
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

// countLogin records a login to a host, or returns how long that must wait.
func countLogin(path, host string) (wait time.Duration, err error) {
	file, err := openLocked(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	var byHost map[string][]time.Time
	if data, err := io.ReadAll(file); err != nil || json.Unmarshal(data, &byHost) != nil || byHost == nil {
		byHost = map[string][]time.Time{}
	}
	now := time.Now()
	for key, times := range byHost {
		for i := range times {
			if times[i].After(now) { // the clock has been set back
				times[i] = now
			}
		}
		byHost[key] = slices.DeleteFunc(times, func(then time.Time) bool { return now.Sub(then) >= loginWindow })
	}
	maps.DeleteFunc(byHost, func(_ string, times []time.Time) bool { return len(times) == 0 })
	if key := disk.Digest([]byte(host)); len(byHost[key]) < maxLogins {
		byHost[key] = append(byHost[key], now)
	} else {
		wait = loginWindow - now.Sub(byHost[key][0])
	}
	data, err := json.Marshal(byHost)
	if err != nil {
		return 0, err
	}
	if _, err := file.WriteAt(data, 0); err != nil {
		return 0, err
	}
	return wait, file.Truncate(int64(len(data)))
}

// openLocked opens a file in a shared folder, unless another user has put something there.
func openLocked(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && (!info.Mode().IsRegular() || !isOurs(info) || info.Sys().(*syscall.Stat_t).Nlink != 1) {
		err = os.ErrPermission
	}
	if err == nil {
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
)

// CheckInterval is how soon a relay that is no longer wanted notices, and leaves.
const CheckInterval = time.Second

// exitWait is how long a relay is given to go, after a signal or of its own accord.
const exitWait = 3 * CheckInterval

// Process is a running relay.
type Process struct {
	PID    int    // not above 0 for one that cannot be seen from here, as from inside a container
	Socket string // empty until it listens, or if it cannot be told
}

// Find returns the folder's relay, even one whose lock file has been deleted. It writes nothing.
func Find(folder host.Folder) (relay Process, running bool) {
	if relay, running := lockHolder(folder); running {
		return relay, true
	}
	return storeHolder(folder)
}

func lockHolder(folder host.Folder) (relay Process, running bool) {
	file, _, err := disk.Open(LockPath(folder))
	if err != nil {
		return relay, false
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) != nil || lock.Type == unix.F_UNLCK {
		return relay, false
	}
	relay.PID = int(lock.Pid)
	note, _ := io.ReadAll(io.LimitReader(file, 1<<10))
	if rest, ok := strings.CutPrefix(string(note), strconv.Itoa(relay.PID)+" "); ok {
		relay.Socket, _, _ = strings.Cut(rest, "\x00")
	}
	return relay, true
}

func storeHolder(folder host.Folder) (relay Process, running bool) {
	pid, _ := store.Holder(folder)
	return Process{PID: pid}, pid > 0
}

// Upgrading reports whether the folder's relay has opened the store and does not listen yet. Only
// the upgrade of a large store from an earlier release keeps it there for long.
func Upgrading(folder host.Folder) bool {
	relay, running := lockHolder(folder)
	holder, hasStore := storeHolder(folder)
	return running && hasStore && holder.PID == relay.PID && relay.Socket == "" && !relay.Stopped()
}

// Stopped reports whether the relay is suspended, as by SIGSTOP.
func (p Process) Stopped() bool {
	process, _ := proc.Find(p.PID)
	return process.Stopped()
}

func (p Process) count() (int, error) {
	if p.Socket == "" || p.Stopped() {
		return 0, api.ErrSilent
	}
	stats, err := api.Call[api.Stats](context.Background(), api.Endpoint{Socket: p.Socket}, http.MethodGet, "/stats", nil)
	return stats.Messages, err
}

// hasLost reports whether a relay that did listen can no longer be reached at socket. A refused
// connection does not show that: macOS also refuses when the backlog is full.
func (p Process) hasLost(socket string) bool {
	_, err := os.Lstat(socket)
	return p.Socket != "" && (p.Socket != socket || disk.IsAbsent(err))
}

// endStray ends a relay that still has the store open, and whose lock file has been deleted.
func endStray(folder host.Folder) error {
	if stray, running := storeHolder(folder); running {
		return stray.end(folder, storeHolder)
	}
	return nil
}

// end returns once the process has gone, and find no longer gives it. Killing a relay loses
// nothing that it acknowledged.
func (p Process) end(folder host.Folder, find func(host.Folder) (Process, bool)) error {
	process, _ := proc.Find(p.PID)
	gone := func() bool {
		now, running := find(folder)
		return (!running || now.PID != p.PID) && !process.Alive()
	}
	if p.PID <= 0 {
		if waitFor(gone) { // as it does after an uninstall has begun
			return nil
		}
		return problem.New(LockPath(folder), errors.New("the relay runs outside this container, or on another machine"),
			"Run the command there.")
	}
	signals := []unix.Signal{unix.SIGTERM, unix.SIGKILL}
	if process.Stopped() {
		// If it were woken, it would carry out requests whose senders were told that they failed.
		signals = signals[1:]
	}
	for _, signal := range signals {
		if process.Alive() {
			_ = unix.Kill(p.PID, signal) // it is judged by its effect
		}
		if waitFor(gone) {
			return nil
		}
	}
	return problem.New(LockPath(folder), fmt.Errorf("the relay (pid %d) did not stop", p.PID),
		"End that process, then run the command again.")
}

func waitFor(done func() bool) bool {
	for start := time.Now(); !done(); time.Sleep(pollInterval) {
		if time.Since(start) > exitWait {
			return false
		}
	}
	return true
}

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
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
)

// CheckInterval is how often a relay checks that it is still wanted. If it is not, it exits.
const CheckInterval = time.Second

// exitTimeout is how long a relay is given to exit, after a signal or by itself.
const exitTimeout = 3 * CheckInterval

// Process is a running relay.
type Process struct {
	PID    int    // not above 0 for one that cannot be seen from here, as from inside a container
	Socket string // empty until it listens, or if it cannot be told

	migrating bool
}

// Find returns the relay that holds the folder's lock. It writes nothing. A relay whose lock file
// has been deleted is not found, and exits by itself within CheckInterval.
func Find(folder host.Folder) (relay Process, running bool) {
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
	relay.migrating = strings.HasPrefix(string(note), migrationNote(relay.PID))
	return relay, true
}

// Running reports whether the folder's relay runs. It writes nothing.
func Running(folder host.Folder) bool {
	_, running := Find(folder)
	return running
}

// Upgrading reports whether the folder's relay is migrating its store, and so does not listen yet.
func Upgrading(folder host.Folder) bool {
	relay, _ := Find(folder)
	return relay.migrating && !relay.Stopped()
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

// hasLostSocket reports whether a relay that did listen can no longer be reached at socket. A refused
// connection does not show that: macOS also refuses when the backlog is full.
func (p Process) hasLostSocket(socket string) bool {
	_, err := os.Lstat(socket)
	return p.Socket != "" && (p.Socket != socket || disk.IsAbsent(err))
}

// terminate stops the process, and returns once it has exited and released the lock. Killing a relay loses
// nothing that it acknowledged.
func (p Process) terminate(folder host.Folder) error {
	process, _ := proc.Find(p.PID)
	gone := func() bool {
		now, running := Find(folder)
		return (!running || now.PID != p.PID) && !process.Alive()
	}
	if p.PID <= 0 {
		if waitFor(gone) { // it exits by itself once an uninstall has begun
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
			_ = unix.Kill(p.PID, signal) // waitFor shows whether it worked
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
		if time.Since(start) > exitTimeout {
			return false
		}
	}
	return true
}

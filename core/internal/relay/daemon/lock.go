package daemon

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/relay/peer"
)

// ErrRunning is returned by Claim when the work is already being done.
var ErrRunning = errors.New("a relay is already running")

// Lock is the right to be the folder's relay. It is a POSIX record lock, because the kernel
// names the holder of one, so that no stale pid is ever signalled. The holder must not open
// the file again: closing any descriptor would release the lock.
type Lock struct {
	file    *os.File
	Choices record.Choices // as they stood once the lock was held
}

func lockPath(folder host.Folder) string { return filepath.Join(folder.Run(), "relay.lock") }

// Claim makes this process the folder's relay.
func Claim(folder host.Folder) (*Lock, error) {
	for {
		choices, err := Choices(folder)
		if err != nil {
			return nil, err
		}
		if answers(choices.Socket) {
			return nil, ErrRunning
		}
		file, err := tryLock(folder)
		if err != nil {
			return nil, problem.New(lockPath(folder), err, "Check that the folder is yours and can be written.")
		}
		if file != nil {
			return confirm(folder, file)
		}
		// A relay that did listen and cannot be reached is leaving, or has lost its socket.
		if other, running := holder(folder); running && other.socket != "" && !answers(choices.Socket) {
			if err := other.end(folder); err != nil {
				return nil, err
			}
		}
		time.Sleep(10 * pollInterval)
	}
}

// confirm reads the record again. An uninstall marks the record and then looks for the lock's
// holder, so either it finds this process or this process sees its mark.
func confirm(folder host.Folder, file *os.File) (*Lock, error) {
	choices, err := Choices(folder)
	if err != nil {
		// The uninstall may be past both already. The folder goes only if it is empty.
		_, _, _ = os.Remove(file.Name()), os.Remove(folder.Run()), file.Close()
		return nil, err
	}
	return &Lock{file, choices}, nil
}

// tryLock returns no file when another process has the lock.
func tryLock(folder host.Folder) (*os.File, error) {
	if err := disk.EnsureFolder(folder.Run()); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(lockPath(folder), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	err = unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	if err == nil && stillNamed(file) {
		return file, nil
	}
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		err = nil
	}
	return nil, errors.Join(err, file.Close())
}

// stillNamed reports whether others who open the path get this file.
func stillNamed(file *os.File) bool {
	held, heldErr := file.Stat()
	named, namedErr := os.Stat(file.Name())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// Held reports whether the lock still keeps other relays out.
func (l *Lock) Held() bool { return stillNamed(l.file) }

// Release gives the lock up, and removes the socket unless another server has taken it.
func (l *Lock) Release() error { return errors.Join(removeDead(l.Choices.Socket), l.file.Close()) }

// announce tells those who find the lock held where its holder listens.
func (l *Lock) announce() error {
	_, err := l.file.WriteAt(fmt.Appendf(nil, "%d %s\x00", os.Getpid(), l.Choices.Socket), 0)
	return err
}

// relayProcess is the holder of a lock.
type relayProcess struct {
	pid    int
	socket string // empty until it listens
}

func holder(folder host.Folder) (relay relayProcess, running bool) {
	file, _, err := disk.Open(lockPath(folder))
	if err != nil {
		return relay, false
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) != nil || lock.Type == unix.F_UNLCK {
		return relay, false
	}
	relay.pid = int(lock.Pid)
	note, _ := io.ReadAll(io.LimitReader(file, 1<<10))
	if rest, ok := strings.CutPrefix(string(note), strconv.Itoa(relay.pid)+" "); ok {
		relay.socket, _, _ = strings.Cut(rest, "\x00")
	}
	return relay, true
}

// end returns once the process has gone. Killing it loses nothing that it acknowledged.
func (r relayProcess) end(folder host.Folder) error {
	if r.pid <= 0 {
		return problem.New(lockPath(folder), errors.New("the relay runs in another container or on another machine"),
			"Run the command there.")
	}
	process, _ := peer.Find(r.pid)
	for _, signal := range []unix.Signal{unix.SIGTERM, unix.SIGKILL} {
		if !process.Alive() {
			return nil
		}
		_ = unix.Kill(r.pid, signal) // it is judged by its effect
		for start := time.Now(); time.Since(start) < patience/4; time.Sleep(pollInterval) {
			if now, _ := holder(folder); now.pid != r.pid && !process.Alive() {
				return nil
			}
		}
	}
	return problem.New(lockPath(folder), fmt.Errorf("the relay (pid %d) did not stop", r.pid),
		"End that process, then run the command again.")
}

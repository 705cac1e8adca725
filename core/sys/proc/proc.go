// Package proc asks the kernel about processes: who is at the other end of a Unix socket, whether a
// process still runs, what its ancestors are, and how it was started. Read proc.go first.
package proc

import (
	"cmp"
	"errors"
	"iter"
	"net"
	"slices"
)

// maxDepth ends a walk that reused pids have turned into a loop.
const maxDepth = 256

var errExited = errors.New("the process has exited")

// Credentials identify the process at the other end of a Unix socket.
type Credentials struct {
	UID, PID int
}

// Process identifies one process. A pid can be reused, but never with the same start time.
type Process struct {
	PID   int    `json:"pid"`
	Start uint64 `json:"start"` // in the kernel's own unit
}

// state is what the kernel says of a process at one moment.
type state struct {
	Process
	parent  int
	program string // its name, which the kernel cuts short
	stopped bool
}

// PeerOf returns the credentials of a connection's other end.
func PeerOf(conn net.Conn) (Credentials, error) {
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return Credentials{}, errors.New("not a Unix socket")
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return Credentials{}, err
	}
	var found Credentials
	var lookupErr error
	err = raw.Control(func(fd uintptr) { found, lookupErr = credentials(int(fd)) })
	return found, cmp.Or(err, lookupErr)
}

// Find returns the running process that has a pid.
func Find(pid int) (Process, bool) {
	if pid <= 0 { // on macOS, 0 is the kernel
		return Process{}, false
	}
	found, err := inspect(pid)
	return found.Process, err == nil
}

// Compare orders processes by age, oldest first.
func (p Process) Compare(other Process) int {
	return cmp.Or(cmp.Compare(p.Start, other.Start), cmp.Compare(p.PID, other.PID))
}

// Alive reports whether the process still runs.
func (p Process) Alive() bool {
	now, ok := Find(p.PID)
	return ok && now == p
}

// Stopped reports whether the process is suspended, as by SIGSTOP.
func (p Process) Stopped() bool {
	now, err := inspect(p.PID)
	return err == nil && now.Process == p && now.stopped
}

// Lineage yields the process that has a pid, then its ancestors, nearest first.
func Lineage(pid int) iter.Seq[Process] {
	return func(yield func(Process) bool) {
		for found := range lineage(pid) {
			if !yield(found.Process) {
				return
			}
		}
	}
}

func lineage(pid int) iter.Seq[state] {
	return func(yield func(state) bool) {
		for next, depth := pid, 0; next > 0 && depth < maxDepth; depth++ {
			found, err := inspect(next)
			if err != nil || !yield(found) {
				return
			}
			next = found.parent
		}
	}
}

// shells are the programs through which a tool may run a hook.
var shells = []string{"sh", "dash", "bash", "zsh", "fish", "ksh", "tcsh", "env"}

// Starter returns the program that started a process, looking past any shells between them.
func Starter(pid int) Process {
	for found := range lineage(pid) {
		if found.PID != pid && !slices.Contains(shells, found.program) {
			return found.Process
		}
	}
	return Process{}
}

package peer

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Wrote reports whether p is the process that wrote a record of its own pid, given the start
// that the record claims and when it was written. Linux's claim is the kernel's own figure.
func (p Process) Wrote(claimedStart string, _ time.Time) bool {
	return claimedStart == strconv.FormatUint(p.Start, 10)
}

func credentials(fd int) (Credentials, error) {
	found, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return Credentials{}, err
	}
	return Credentials{UID: int(found.Uid), PID: int(found.Pid)}, nil
}

func inspect(pid int) (process Process, parent int, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return Process{}, 0, err
	}
	// The program's name comes first, in parentheses, and may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const state, ppid, starttime = 0, 1, 19
	if len(fields) <= starttime || fields[state] == "Z" {
		return Process{}, 0, errExited
	}
	parent, parentErr := strconv.Atoi(fields[ppid])
	start, startErr := strconv.ParseUint(fields[starttime], 10, 64)
	return Process{PID: pid, Start: start}, parent, cmp.Or(parentErr, startErr)
}

package proc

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

// OwnDescriptors is the folder that lists this process's open descriptors.
const OwnDescriptors = "/proc/self/fd"

// Namespace names the set of processes that this one can see. A container has its own.
func Namespace() string {
	name, _ := os.Readlink("/proc/self/ns/pid") // a kernel without namespaces has one set
	return name
}

// Wrote reports whether p wrote a session file that names p's pid, rather than an earlier process
// with that pid. It takes the start time that the file states, and when the file was written. On
// Linux the stated time is the kernel's own figure, so the two are compared.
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

func inspect(pid int) (state, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return state{}, err
	}
	// The program's name comes first, in parentheses, and may hold anything.
	nameEnd := bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[nameEnd+1:]))
	const status, ppid, starttime = 0, 1, 19
	if len(fields) <= starttime || fields[status] == "Z" {
		return state{}, errExited
	}
	parent, parentErr := strconv.Atoi(fields[ppid])
	start, startErr := strconv.ParseUint(fields[starttime], 10, 64)
	program := string(stat[bytes.IndexByte(stat, '(')+1 : nameEnd])
	return state{Process: Process{PID: pid, Start: start}, parent: parent, program: program, stopped: fields[status] == "T"}, cmp.Or(parentErr, startErr)
}

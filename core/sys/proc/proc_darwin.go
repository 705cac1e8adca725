package proc

import (
	"time"

	"golang.org/x/sys/unix"
)

// SSTOP and SZOMB in <sys/proc.h>.
const (
	stopped = 4
	zombie  = 5
)

// OwnDescriptors is the folder that lists this process's open descriptors.
const OwnDescriptors = "/dev/fd"

// Namespace names the set of processes that this one can see. macOS has only one.
func Namespace() string { return "" }

// Wrote reports whether p wrote a session file that names p's pid, rather than an earlier process
// with that pid. It takes the start time that the file states, and when the file was written. On
// macOS the stated time's format is not documented, but a process that has reused the pid must
// have started after the file was written.
func (p Process) Wrote(_ string, written time.Time) bool {
	return p.Start <= uint64(written.UnixNano())
}

func credentials(fd int) (Credentials, error) {
	found, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return Credentials{}, err
	}
	// This fails once the other end has closed. No process has pid 0, so it proves no identity.
	pid, err := unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	if err != nil {
		pid = 0
	}
	return Credentials{UID: int(found.Uid), PID: pid}, nil
}

func inspect(pid int) (state, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return state{}, err
	}
	if info.Proc.P_stat == zombie {
		return state{}, errExited
	}
	process := Process{PID: pid, Start: uint64(info.Proc.P_starttime.Nano())}
	program := unix.ByteSliceToString(info.Proc.P_comm[:])
	return state{Process: process, parent: int(info.Eproc.Ppid), program: program, stopped: info.Proc.P_stat == stopped}, nil
}

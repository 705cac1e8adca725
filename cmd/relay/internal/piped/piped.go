// Package piped tells input that was piped to this process from a descriptor that it merely
// inherited, which may stay open and silent for ever.
package piped

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Finding is what standard input turned out to be.
type Finding int

// The findings.
const (
	None   Finding = iota // a terminal, a device, or a file that another reader is part-way through
	Input                 // it has data, has ended, or has a command writing to it
	Silent                // open, with no sign that anything will come
)

// Look reads nothing from stdin. It waits up to grace for a pipe's first byte.
func Look(stdin *os.File, grace time.Duration) Finding {
	info, err := stdin.Stat()
	switch {
	case err != nil:
		return None
	case info.Mode().IsRegular():
		// Part-way through, it is the list of a `while read` loop.
		if offset, err := stdin.Seek(0, io.SeekCurrent); err != nil || offset > 0 {
			return None
		}
		return Input
	case info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0:
		return None
	}
	// The last look covers a writer that finished during the search for it.
	if readable(stdin, grace) || laterInJob() || siblingWritesTo(info) || readable(stdin, 0) {
		return Input
	}
	return Silent
}

func readable(file *os.File, within time.Duration) bool {
	deadline := time.Now().Add(within)
	for {
		watched := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}
		ready, err := unix.Poll(watched, int(max(0, time.Until(deadline).Milliseconds())))
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}

// laterInJob recognises a pipeline typed at a prompt: the shell gives it a process group of its
// own, led by its first command.
func laterInJob() bool {
	group := unix.Getpgrp()
	parents, err := unix.Getpgid(os.Getppid())
	return err == nil && group != parents && group != os.Getpid() && os.Getppid() != 1
}

// siblingWritesTo recognises a pipeline in a script: another child of the same shell has the
// pipe as its output. Only Linux shows that.
func siblingWritesTo(pipe fs.FileInfo) bool {
	processes, _ := filepath.Glob("/proc/[0-9]*") // the pattern is well formed
	parent := "\nPPid:\t" + strconv.Itoa(os.Getppid()) + "\n"
	for _, process := range processes {
		status, _ := os.ReadFile(filepath.Join(process, "status")) // empty if it has ended
		if !strings.Contains(string(status), parent) || filepath.Base(process) == strconv.Itoa(os.Getpid()) {
			continue
		}
		for _, descriptor := range []string{"1", "2"} {
			if output, err := os.Stat(filepath.Join(process, "fd", descriptor)); err == nil && os.SameFile(output, pipe) {
				return true
			}
		}
	}
	return false
}

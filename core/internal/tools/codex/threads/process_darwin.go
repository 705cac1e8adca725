package threads

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// holderFinder returns a function that gives the pid which holds a flock on a file, or -1.
// The kernel says whether there is a holder, but not who: that is whoever has the file open.
func holderFinder() func(path string, file fs.FileInfo) int {
	return func(path string, _ fs.FileInfo) int {
		if !isLocked(path) {
			return -1
		}
		pid, err := strconv.Atoi(lsof("p", "--", path))
		if err != nil {
			return -1
		}
		return pid
	}
}

func isLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	conflict := unix.Flock_t{Type: unix.F_WRLCK}
	return unix.FcntlFlock(file.Fd(), unix.F_GETLK, &conflict) == nil && conflict.Type != unix.F_UNLCK
}

// describe returns a process's arguments and working folder, as far as they can be read.
func describe(pid int) (arguments []string, folder string) {
	id := strconv.Itoa(pid)
	return strings.Fields(output("/bin/ps", "-o", "args=", "-p", id)), lsof("n", "-a", "-d", "cwd", "-p", id)
}

// lsof returns the first value of a field, which is named by a letter.
func lsof(field string, selection ...string) string {
	for line := range strings.Lines(output("/usr/sbin/lsof", append([]string{"-w", "-F", field}, selection...)...)) {
		if value, ok := strings.CutPrefix(line, field); ok {
			return strings.TrimSuffix(value, "\n")
		}
	}
	return ""
}

func output(program string, arguments ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	text, _ := exec.CommandContext(ctx, program, arguments...).Output()
	return string(text)
}

package threads

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// holderFinder returns a function that gives the pid which holds a flock on a file, or -1.
func holderFinder() func(path string, file fs.FileInfo) int {
	table := sync.OnceValue(func() string {
		text, _ := os.ReadFile("/proc/locks")
		return string(text)
	})
	return func(_ string, file fs.FileInfo) int {
		// The device is not compared: on btrfs and overlayfs, this table and stat name different ones.
		inode := fmt.Sprint(":", file.Sys().(*syscall.Stat_t).Ino)
		for line := range strings.Lines(table()) {
			// As in "1: FLOCK  ADVISORY  WRITE 9947 fe:00:10027420 0 EOF".
			const kind, holder, place = 1, 4, 5
			fields := strings.Fields(line)
			if len(fields) <= place || fields[kind] != "FLOCK" || !strings.HasSuffix(fields[place], inode) {
				continue
			}
			if pid, err := strconv.Atoi(fields[holder]); err == nil {
				return pid
			}
		}
		return -1
	}
}

// describe returns a process's arguments and working folder, as far as they can be read.
func describe(pid int) (arguments []string, folder string) {
	commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	folder, _ = os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
	return strings.Split(string(commandLine), "\x00"), folder
}

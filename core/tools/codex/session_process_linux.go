package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"agentrelay.invalid/relay/core/sys/disk"
)

// holders returns the pid that holds a flock on each file that has one, by path.
func holders(locks []lock) map[string]int {
	found := map[string]int{}
	table, _ := os.ReadFile("/proc/locks")
	for line := range strings.Lines(string(table)) {
		// As in "1: FLOCK  ADVISORY  WRITE 9947 fe:00:10027420 0 EOF".
		const kind, holder, place = 1, 4, 5
		fields := strings.Fields(line)
		if len(fields) <= place || fields[kind] != "FLOCK" {
			continue
		}
		for _, l := range locks {
			// The device is not compared: on btrfs and overlayfs, this table and stat name different ones.
			if strings.HasSuffix(fields[place], fmt.Sprint(":", l.file.Sys().(*syscall.Stat_t).Ino)) {
				found[l.path], _ = strconv.Atoi(fields[holder])
			}
		}
	}
	return found
}

// listeners returns the pid that listens on each TCP port, in the network of a given process.
func listeners(neighbour int) map[int]int {
	ports := map[string]int{} // by what a descriptor of the socket links to
	table, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/tcp", neighbour))
	for line := range strings.Lines(string(table)) {
		const address, state, inode, listening = 1, 3, 9, "0A"
		fields := strings.Fields(line)
		if len(fields) <= inode || fields[state] != listening {
			continue
		}
		_, hex, _ := strings.Cut(fields[address], ":")
		if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
			ports["socket:["+fields[inode]+"]"] = int(port)
		}
	}
	found := map[int]int{}
	for _, process := range disk.List("/proc") {
		pid, err := strconv.Atoi(filepath.Base(process))
		if err != nil {
			continue
		}
		for _, descriptor := range disk.List(filepath.Join(process, "fd")) {
			target, _ := os.Readlink(descriptor)
			if port, listens := ports[target]; listens {
				found[port] = pid
			}
		}
	}
	return found
}

// workingFolder returns "" if it cannot be read.
func workingFolder(pid int) string {
	folder, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
	return folder
}

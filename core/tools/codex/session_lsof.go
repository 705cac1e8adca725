package codex

import (
	"context"
	"net/netip"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/sys/disk"
)

const lsofTimeout = 10 * time.Second

// lsof is the path of lsof, which on macOS answers what /proc does on Linux. A run can take a
// second, so each method runs it once.
type lsof string

// openers returns a pid that has each of some files open, by path.
func (p lsof) openers(paths []string) map[string]int {
	found := map[string]int{}
	if len(paths) == 0 { // lsof would list every file
		return found
	}
	for _, open := range p.run(append([]string{"--"}, paths...)...) {
		for _, path := range paths {
			if disk.SameFile(open.name, path) { // lsof may spell it with its symlinks resolved
				found[path] = open.pid
			}
		}
	}
	return found
}

// listeners returns the pid that listens on each TCP port of one address, such as loopback.
func (p lsof) listeners() map[int]int {
	found := map[int]int{}
	for _, open := range p.run("-iTCP", "-sTCP:LISTEN") {
		if address, err := netip.ParseAddrPort(open.name); err == nil {
			found[int(address.Port())] = open.pid
		}
	}
	return found
}

// workingFolder returns "" if it cannot be read.
func (p lsof) workingFolder(pid int) string {
	found := p.run("-a", "-d", "cwd", "-p", strconv.Itoa(pid))
	if len(found) == 0 {
		return ""
	}
	return found[0].name
}

type openFile struct {
	pid  int
	name string
}

func (p lsof) run(selection ...string) (files []openFile) {
	ctx, cancel := context.WithTimeout(context.Background(), lsofTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, string(p), append([]string{"-w", "-n", "-P", "-F", "pn"}, selection...)...)
	cmd.Env = []string{"LC_ALL=en_US.UTF-8"} // or it escapes every letter outside ASCII
	output, _ := cmd.Output()                // it fails if any one thing is not found, and still lists the others
	var pid int
	for line := range strings.Lines(string(output)) {
		value := strings.TrimSuffix(line[1:], "\n")
		switch line[0] {
		case 'p':
			pid, _ = strconv.Atoi(value)
		case 'n':
			files = append(files, openFile{pid, value})
		}
	}
	return files
}

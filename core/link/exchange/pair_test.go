package exchange_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
)

// pair is two machines with a command between them. Each calls the other by its field's name.
type pair struct {
	testing.TB
	laptop, box *machine
}

// newPair links two machines with the default levels of trust.
func newPair(t testing.TB) pair {
	t.Helper()
	p := pair{TB: t}
	p.box = newMachine(t)
	p.laptop = newMachine(t) // which stops first
	p.link()
	return p
}

// link makes the link, or makes it anew.
func (p pair) link() {
	p.Helper()
	linkVia(p.laptop, p.box, "box", p.shell())
	p.laptop.awaitLink("up")
	p.box.awaitLink("up")
}

func linkVia(from, to *machine, name string, shell remote.Shell) {
	from.Helper()
	hub, err := buildHub()
	testkit.Must(from, err)
	near, far, err := link.NewPair(from.folder, link.Terms{Name: name, Accept: api.AcceptReplies}, link.Terms{Name: "laptop", Accept: api.AcceptAll})
	testkit.Must(from, err)
	near.Via = &link.Via{Shell: shell, Program: to.probe, Hub: hub}
	testkit.Must(from, link.Save(to.folder, far))
	testkit.Must(from, link.Save(from.folder, near))
}

// shell stands in for ssh. It fails while there is a file called unplugged.
func (p pair) shell() remote.Shell {
	home := p.box.host.Home()
	command := fmt.Sprintf("test -e %s/unplugged && echo 'No route to host' >&2 && exit 1; exec env -i HOME=%[1]s PATH=/usr/bin:/bin", home)
	return remote.Shell{Via: command, Env: []string{"PATH=/usr/bin:/bin"}}
}

// unplug ends the connection, and keeps it from coming back until plugIn is called.
func (p pair) unplug() (plugIn func()) {
	p.Helper()
	path := filepath.Join(p.box.host.Home(), "unplugged")
	testkit.Write(p, path, "")
	eventually(p, "the link to go down", func() bool {
		p.signalCommand(syscall.SIGKILL)
		return strings.Contains(p.laptop.links().Links[0].Cause, "No route to host")
	})
	return func() { testkit.Must(p, os.Remove(path)) }
}

// signalCommand signals the command and all that it runs, and reports whether there was one.
func (p pair) signalCommand(signal syscall.Signal) (found bool) {
	for _, child := range p.laptop.children() {
		if !strings.Contains(child.command, link.HubName) {
			found = syscall.Kill(-child.pid, signal) == nil
		}
	}
	return found
}

func (p pair) killHub() (found bool) {
	for _, child := range p.laptop.children() {
		if strings.Contains(child.command, link.HubName) {
			found = syscall.Kill(child.pid, syscall.SIGKILL) == nil
		}
	}
	return found
}

func (m *machine) killRelay() bool {
	relay, running := daemon.Find(m.folder)
	process, found := proc.Find(relay.PID)
	if !running || !found || syscall.Kill(relay.PID, syscall.SIGKILL) != nil {
		return false
	}
	eventually(m, "the relay to die", func() bool { return !process.Alive() })
	return true
}

type process struct {
	pid, parent int
	command     string
}

func processes(t testing.TB) (all []process) {
	t.Helper()
	output, err := exec.Command(testkit.Program(t, "ps"), "-A", "-ww", "-o", "pid=,ppid=,command=").Output()
	testkit.Must(t, err)
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		pid, _ := strconv.Atoi(fields[0])
		parent, _ := strconv.Atoi(fields[1])
		all = append(all, process{pid, parent, strings.Join(fields[2:], " ")})
	}
	return all
}

// children returns the processes that the machine's relay has started.
func (m *machine) children() (found []process) {
	relay, running := daemon.Find(m.folder)
	for _, p := range processes(m) {
		if running && p.parent == relay.PID && !strings.Contains(p.command, "defunct") {
			found = append(found, p)
		}
	}
	return found
}

// awaitNoProcess waits until nothing runs that names the machine's home.
func (m *machine) awaitNoProcess() {
	m.Helper()
	eventually(m, "every process of "+m.host.Home()+" to end", func() bool {
		for _, p := range processes(m) {
			if strings.Contains(p.command, m.host.Home()+"/") {
				return false
			}
		}
		return true
	})
}

//go:build e2e

package e2e

import (
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/testkit"
)

// slowPerson is longer than any timeout that ssh could be given for a dead network.
const slowPerson = 12 * time.Second

// guestNetwork is newNetwork for a test that mostly waits. Its ssh is told to say nothing, as some people's is.
func guestNetwork(t *testing.T) (_ *network, isIsolated bool) {
	t.Parallel()
	if !isolated(t) {
		return nil, false
	}
	n := newNetwork(t)
	n.configureSSH("Host *\n\tLogLevel QUIET\n")
	return n, true
}

// configureSSH puts settings before the others, which they therefore overrule.
func (n *network) configureSSH(settings string) {
	n.near.write(".ssh/config", settings+testkit.Read(n.t, filepath.Join(n.near.home, ".ssh/config")))
}

// awaitLink waits until the link is in a state, or down with a code.
func (n *network) awaitLink(want string) {
	n.t.Helper()
	n.near.until("the link to be "+want, func() bool {
		var all api.Links
		must(n.t, json.Unmarshal([]byte(n.near.mustRelay("links", "--json")), &all))
		return string(all.Links[0].State) == want || all.Links[0].Code == want
	})
}

// forward passes each connection on to an address. It calls before with what the client sends, and first with nil.
func forward(listener net.Listener, network, address string, before func(data []byte)) {
	for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
		before(nil)
		server, err := net.Dial(network, address)
		if err != nil {
			client.Close()
			continue
		}
		go func() {
			defer client.Close()
			_, _ = io.Copy(client, server)
		}()
		go func() {
			defer server.Close()
			_, _ = io.Copy(server, io.TeeReader(client, writerFunc(before)))
		}()
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}

func TestLinkOverSSHNeverLocksThePersonOut(t *testing.T) {
	n, isIsolated := guestNetwork(t)
	if !isIsolated {
		return
	}
	// This counts every connection, as a firewall would, whether or not sshd is there to take it.
	firewall, err := net.Listen("tcp", "127.0.0.1:22")
	must(t, err)
	defer firewall.Close()
	var mu sync.Mutex
	var connections []time.Time
	go forward(firewall, "tcp", farAddress+":22", func(data []byte) {
		mu.Lock()
		defer mu.Unlock()
		if data == nil {
			connections = append(connections, time.Now())
		}
	})
	n.configureSSH("Host box\n\tHostName 127.0.0.1\n\tHostKeyAlias " + farAddress + "\n")
	n.near.mustRelay("link", "box", "--yes")

	must(t, n.sshd.Process.Kill())
	_ = n.sshd.Wait()
	for range 6 {
		must(t, daemon.Stop(n.near.folder, nil))
		n.near.mustRelay("links")
		config, err := link.Load(n.near.folder, "box")
		must(t, err)
		config.Via.Shell.Env = append(config.Via.Shell.Env, "RELOAD=1")
		time.Sleep(500 * time.Millisecond) // each start and each reload has time to try
		must(t, link.Save(n.near.folder, config))
		n.near.mustRelay("links")
		time.Sleep(500 * time.Millisecond)
	}
	n.startSSHD()
	n.awaitLink("up")

	mu.Lock()
	defer mu.Unlock()
	for i := 4; i < len(connections); i++ {
		if apart := connections[i].Sub(connections[i-4]); apart < 25*time.Second { // a busy machine is slow to start the first
			t.Errorf("five connections in %v", apart)
		}
	}
}

// startAgent starts an ssh agent with no keys, and returns its socket.
func (n *network) startAgent(name string) string {
	socket := filepath.Join(n.near.temp, name)
	n.shell(`ssh-agent -a "$1" >/dev/null`, socket)
	return socket
}

func (n *network) useAgent(socket string) {
	n.near.extraEnv = append(n.near.extraEnv, remote.AgentVariable+"="+socket)
}

// lockKeyAway leaves the user's key where only ssh-add can find it.
func (n *network) lockKeyAway() (addTo func(socket string)) {
	hidden := n.userKey() + "-hidden"
	must(n.t, os.Rename(n.userKey(), hidden))
	return func(socket string) { n.shell(`SSH_AUTH_SOCK=$1 ssh-add -q "$2"`, socket, hidden) }
}

func TestLinkOverSSHFollowsTheAgent(t *testing.T) {
	n, isIsolated := guestNetwork(t)
	if !isIsolated {
		return
	}
	addKey, first := n.lockKeyAway(), n.startAgent("first")
	addKey(first)
	n.useAgent(first)
	n.near.mustRelay("link", "box", "--yes")

	n.forgetLogins() // as after a restart, with a new agent that has no key yet
	must(t, os.Remove(first))
	second := n.startAgent("second")
	n.useAgent(second)
	n.awaitLink(remote.CodeLogin)
	addKey(second)
	n.awaitLink("up")
}

func TestLinkOverSSHWaitsForAnApproval(t *testing.T) {
	n, isIsolated := guestNetwork(t)
	if !isIsolated {
		return
	}
	agent, slowAgent := n.startAgent("agent"), filepath.Join(n.near.temp, "slow")
	n.lockKeyAway()(agent)
	listener, err := net.Listen("unix", slowAgent)
	must(t, err)
	defer listener.Close()
	go forward(listener, "unix", agent, func(data []byte) {
		const signRequest = 13 // which follows a length of four bytes, or is written apart from it
		if len(data) > 4 && (data[4] == signRequest || data[0] == signRequest) {
			time.Sleep(slowPerson)
		}
	})
	n.useAgent(slowAgent)
	began := time.Now()
	n.near.mustRelay("link", "box", "--yes")
	if took := time.Since(began); took < 2*slowPerson {
		t.Errorf("the command's login and the relay's took only %v, so they did not both wait", took)
	}
}

func TestLinkOverSSHWaitsForATypistAtAJumpHost(t *testing.T) {
	n, isIsolated := guestNetwork(t)
	if !isIsolated {
		return
	}
	n.configureSSH("Host box\n\tProxyJump jump\nHost jump\n\tHostName " + farAddress + "\n\tUser bash\n\tIdentityFile " + n.userKey() + "\n")
	n.shell(`ssh-keygen -q -p -P '' -N sesame -f "$1"`, n.userKey())
	command := n.near.command("link", "box", "--yes")
	terminal := n.near.atTerminal(command)
	for asked, pause := range []time.Duration{slowPerson, 0} {
		n.near.until("ssh to ask", func() bool { return strings.Count(n.near.journal.String(), "Enter passphrase") > asked })
		time.Sleep(pause)
		_, err := terminal.WriteString("sesame\n")
		must(t, err)
	}
	must(t, command.Wait())
	n.awaitLink("up")
}

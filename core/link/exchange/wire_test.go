package exchange_test

import (
	"io"
	"net"
	"os"
	"os/exec"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/testkit"
)

// dialVariable makes the test binary join its input and output to an address, as ssh would.
const dialVariable = "RELAY_TEST_DIAL"

func init() {
	address := os.Getenv(dialVariable)
	if address == "" {
		return
	}
	conn, err := net.Dial("tcp", address)
	if err != nil {
		os.Exit(255)
	}
	go func() {
		_, _ = io.Copy(conn, os.Stdin)
		os.Exit(0)
	}()
	_, _ = io.Copy(os.Stdout, conn)
	os.Exit(0)
}

// shellOverWire returns a command that reaches a shell on a machine through a wire that can be slowed and cut.
func shellOverWire(t testing.TB, to *machine) (remote.Shell, *testkit.Wire) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: testkit.ShortTempDir(t) + "/shell"})
	testkit.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.AcceptUnix()
			if err != nil {
				return
			}
			stdio, _ := conn.File() // without it the shell ends at once, and the link tries again
			shell := exec.Command("sh")
			shell.Env, shell.Stdin, shell.Stdout = []string{"HOME=" + to.host.Home(), "PATH=/usr/bin:/bin"}, stdio, stdio
			if shell.Start() == nil {
				go func() { _ = shell.Wait() }()
			}
			stdio.Close()
			conn.Close()
		}
	}()
	wire := testkit.NewWire(t, listener.Addr())
	program, err := os.Executable()
	testkit.Must(t, err)
	return remote.Shell{Via: "exec env " + dialVariable + "=" + wire.Address + " " + grant.Quote(program), Env: []string{"PATH=/usr/bin:/bin"}}, wire
}

// wireUp puts a wire between bob's machine and the server.
func (s *natsServer) wireUp(alice, bob *agent) *testkit.Wire {
	wire := testkit.NewWire(s, s.running.Addr())
	bob.edit("laptop", func(r *link.Config) { r.Server.URL = "nats://" + wire.Address })
	bob.awaitLink("up")
	alice.awaitLink("up")
	return wire
}

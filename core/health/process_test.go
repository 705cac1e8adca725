package health_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"agentrelay.invalid/relay/core/health"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func TestTheNextCommandRecoversFromADeletedRunFolder(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	first := h.startRelay()
	h.must("relay send -n '#notes' kept")
	testkit.Must(t, os.RemoveAll(h.folder.Run()))
	h.contains(h.must("relay log '#notes' --threads"), "kept")
	h.eventually("the first relay to be gone", func() bool { return !first.Alive() })
}

func TestARelayThatCannotBeReachedLeavesOfItsOwnAccord(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"run/relay.lock", "run/relay.sock", "messages.db", "core-settings.json"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			relay := h.startRelay()
			testkit.Must(t, os.Remove(filepath.Join(string(h.folder), name)))
			h.eventually("the relay to leave", func() bool { return !relay.Alive() })
		})
	}
}

func TestAFrozenRelayFailsCommandsAndIsReplaced(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	relay := h.startRelay()
	h.must("relay send -n '#notes' kept")
	h.freeze(relay)
	h.exits(1, h.command("relay message dm send tester hello --wait --timeout 100ms"))
	h.wantFaults("relay-frozen")
	h.contains(h.must("relay init --dry-run"), "relay.sock", "replaced")
	if !relay.Stopped() {
		t.Fatal("a look at the relay has touched it")
	}
	h.must("relay init --yes")
	h.contains(h.must("relay status --json"), `"relayRunning": true`)
	h.contains(h.must("relay log '#notes' --threads"), "kept")
}

// listenAndHang is a relay in a deadlock, which the kernel does not show as stopped.
func listenAndHang(folder host.Folder) {
	lock, err := daemon.Claim(context.Background(), folder)
	if err != nil {
		panic(err)
	}
	if os.Getenv("UPGRADING") != "" {
		lock.AnnounceMigration()
		time.Sleep(5 * timeout)
		panic(lock.Release())
	}
	listener, err := lock.Listen(os.Geteuid())
	if err != nil {
		panic(err)
	}
	if os.Getenv("REFUSING") != "" {
		go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { //nolint:errcheck // until it is killed
			http.Error(w, `{"error":{"code":"internal","message":"out of order"}}`, http.StatusInternalServerError)
		}))
	}
	time.Sleep(5 * timeout)
	panic(errors.Join(listener.Close(), lock.Release()))
}

func TestARelayThatRunsAndDoesNotAnswerIsReplaced(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	stuck := h.command("exec " + stuckRelay + " " + string(h.folder))
	testkit.Must(t, stuck.Start())
	go stuck.Wait() //nolint:errcheck // it is killed
	h.eventually("the relay to listen", func() bool {
		relay, _ := daemon.Find(h.folder)
		return relay.Socket != ""
	})
	h.wantFaults("relay-frozen")
	h.must("relay init --yes")
	h.startSession().converse("unstuck")
}

func TestARelayThatIsUpgradingSaysSoAndIsLeftAlone(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	upgrading := h.command("UPGRADING=1 exec " + stuckRelay + " " + string(h.folder))
	testkit.Must(t, upgrading.Start())
	go upgrading.Wait() //nolint:errcheck // it is killed
	h.eventually("the migration to begin", func() bool { return daemon.Upgrading(h.folder) })
	h.contains(h.exits(1, h.command("relay agents")), "is upgrading its message store")
	h.wantFaults("relay-upgrading")
	if !daemon.Upgrading(h.folder) {
		t.Error("the upgrade was stopped")
	}
}

// macOS refuses a connection when the backlog is full. A dead socket over a live relay's looks the same.
func TestAStarterWaitsForARelayThatRefusesConnectionsAndObeysSIGTERM(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	relay := h.startRelay()
	h.freeze(relay)
	testkit.Must(t, h.listen().Close())

	starter := h.command("exec " + h.probe() + " relay serve")
	testkit.Must(t, starter.Start())
	time.Sleep(500 * time.Millisecond) // a slower start only makes the test prove less
	testkit.Must(t, starter.Process.Signal(syscall.SIGTERM))
	if err := starter.Wait(); err != nil && starter.ProcessState.Exited() {
		t.Errorf("it went on waiting, and ended with %v", err)
	}
	if !relay.Alive() {
		t.Error("the busy relay was ended")
	}
}

func TestARelayThatRefusesToSayHowItIsIsAFault(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	refusing := h.command("REFUSING=1 exec " + stuckRelay + " " + string(h.folder))
	testkit.Must(t, refusing.Start())
	go refusing.Wait()            //nolint:errcheck // it is killed
	defer refusing.Process.Kill() //nolint:errcheck // it may have ended
	h.eventually("the relay to listen", func() bool {
		relay, _ := daemon.Find(h.folder)
		return relay.Socket != ""
	})
	h.wantFaults("relay-refuses")
}

// listen takes the relay's socket, and leaves it behind when closed.
func (h *home) listen() net.Listener {
	_ = os.Remove(h.socket())
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: h.socket()})
	testkit.Must(h, err)
	listener.SetUnlinkOnClose(false)
	testkit.Must(h, os.Chown(h.socket(), h.uid, -1))
	h.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestAnotherProgramOnTheSocketIsNamed(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	go http.Serve(h.listen(), http.NotFoundHandler()) //nolint:errcheck // until closed
	h.wantFaults("socket-taken")
	h.must("relay init --yes --socket " + filepath.Join(h.dir, "sockets", "mine", "s"))
	h.wantFaults()

	testkit.Must(t, os.RemoveAll(filepath.Join(h.dir, "sockets")))
	h.wantFaults("socket-folder-missing")
	h.must("relay init --yes")
	h.startSession().converse("moved")
}

func TestAnotherSetupsRelayOnTheSocketIsNamed(t *testing.T) {
	t.Parallel()
	first := newHome(t)
	first.startRelay()
	second := newHome(t)
	second.must("relay init --yes --socket " + first.socket())
	second.wantFaults("socket-taken")
}

func TestTheRelayKeepsNothingOfItsStarter(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	path := filepath.Join(h.dir, "job.lock")
	job, err := os.Create(path)
	testkit.Must(t, err)
	testkit.Must(t, syscall.Flock(int(job.Fd()), syscall.LOCK_EX))
	cmd := h.command("umask 0; relay agents")
	cmd.ExtraFiles = []*os.File{job}
	h.exits(0, cmd)
	testkit.Must(t, job.Close())

	next := flock.New(path)
	defer next.Close()
	h.eventually("the job's lock to be free", func() bool {
		locked, _ := next.TryLock()
		return locked
	})
	info, err := os.Stat(h.socket())
	testkit.Must(t, err)
	if mode := info.Mode().Perm(); mode != 0o600 {
		t.Errorf("the socket has mode %o", mode)
	}
}

func TestNoCommandUnderSudoLeavesAFile(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	h := newHome(t)
	before := h.names()
	for _, sudo := range []string{"", "SUDO_UID=65534 SUDO_USER=nobody "} {
		for _, command := range []string{"agents", "send tester hi", "log", "message inbox check", "init --yes", "disable claude --yes", "uninstall --yes"} {
			h.contains(h.exits(1, h.asTester(sudo+"relay "+command)), "another user's")
		}
		h.exits(1, h.asTester(sudo+h.probe()+" relay serve"))
		h.exits(1, h.asTester(sudo+h.probe()+" relay socket-request --socket "+h.socket()+" --method GET --path /agents"))
		h.exits(0, h.asTester(sudo+h.probe()+" relay claude-session-hook"))
	}
	if after := h.names(); !slices.Equal(before, after) {
		t.Errorf("the home held %q, and holds %q", before, after)
	}
	h.must("relay agents")
}

func TestAProbeThatTheSystemWillNotRunIsAFault(t *testing.T) {
	t.Parallel()
	if findings := health.Probe(host.Host{}, program); findings != nil {
		t.Errorf("the real program: %+v", findings)
	}
	for name, content := range map[string]string{"refused": "\x00", "killed": "#!/bin/sh\nkill -9 $$\n"} {
		probe := filepath.Join(t.TempDir(), name)
		testkit.Write(t, probe, content)
		testkit.Must(t, os.Chmod(probe, 0o755))
		findings := health.Probe(host.Host{OS: "darwin"}, probe)
		if len(findings) != 1 || findings[0].Code != "probe-cannot-run" {
			t.Errorf("%s: %+v", name, findings)
		}
	}
}

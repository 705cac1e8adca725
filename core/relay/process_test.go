package relay_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/testkit"
)

func TestTwentyRacingStartsGiveOneRelay(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const racers = 20
	exits := make(chan error, racers)
	var pids []int
	for range racers {
		serve := exec.Command(r.Probe, "relay", "serve")
		serve.Env = []string{}
		testkit.Must(t, serve.Start())
		pids = append(pids, serve.Process.Pid)
		go func() { exits <- serve.Wait() }()
	}
	r.eventually("all but one to exit", func() bool { return len(exits) >= racers-1 })
	if !slices.Contains(pids, r.pid()) || len(exits) == racers {
		t.Error("none of the racers is the relay")
	}
	r.stop()
	for range racers {
		testkit.Must(t, <-exits)
	}
}

func TestTwentyRacingClientsAreAllServed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	alice := r.person("alice")
	var clients sync.WaitGroup
	for range 20 {
		clients.Go(func() {
			if err := alice.try(client.Draft{To: "alice", Text: "hi"}); err != nil {
				t.Error(err)
			}
		})
	}
	clients.Wait()
	same(t, len(alice.inbox()), 20)
	// A late starter must not outlive the test.
	r.sessionFile(func(s *record.Record) { s.Unfinished = record.Uninstall })
}

func TestEveryAcknowledgedMessageOutlivesKills(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	alice := r.person("alice")
	const senders, each, killEvery = 4, 250, 150
	alice.inbox()
	acknowledged := make(chan string)
	var stream sync.WaitGroup
	for sender := range senders {
		stream.Go(func() {
			for i := range each {
				if text := fmt.Sprint(sender, "-", i); alice.try(client.Draft{To: "alice", Text: text}) == nil {
					acknowledged <- "alice: " + text
				}
			}
		})
	}
	go func() {
		stream.Wait()
		close(acknowledged)
	}()
	var want []string
	for message := range acknowledged {
		if want = append(want, message); len(want)%killEvery == 0 {
			testkit.Must(t, syscall.Kill(r.pid(), syscall.SIGKILL))
		}
	}

	copies := map[string]int{}
	for _, message := range alice.inbox() {
		if copies[message]++; copies[message] > 1 {
			t.Errorf("%q is stored twice", message)
		}
	}
	for _, message := range want {
		if copies[message] == 0 {
			t.Errorf("%q was acknowledged and is lost", message)
		}
	}
	if len(want) < 2*killEvery {
		t.Errorf("only %d sends were acknowledged, so the relay did not come back", len(want))
	}
	t.Logf("%d acknowledged, %d stored, %d kills", len(want), len(copies), len(want)/killEvery)
}

func TestAQueuedPointerOutlivesAKillAndIsReadAfterAnother(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api := r.startingClaude("api")
	kill := func() {
		testkit.Must(t, syscall.Kill(r.pid(), syscall.SIGKILL))
		r.eventually("the relay to die", func() bool { return !daemon.Running(r.folder) && !r.listening() })
	}
	r.person("alice").dm("claude-api", "ping")
	kill()
	api.listen()
	r.agents() // over the stale socket
	pointer := api.next()
	kill()
	r.contains(api.must(r.hint(pointer, "read & reply")), "\nping\n")
}

func (r *rig) listening() bool {
	conn, err := net.Dial("unix", r.Socket)
	return err == nil && conn.Close() == nil
}

func TestARelayThatLostItsSocketIsReplaced(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Socket = filepath.Join(r.host.Home(), "tmp", "relay.sock")
	r.sessionFile(func(s *record.Record) { s.Choices.Socket = r.Socket })
	alice := r.person("alice")
	alice.dm("alice", "kept")
	testkit.Must(t, os.RemoveAll(filepath.Dir(r.Socket)))
	same(t, alice.inbox(), []string{"alice: kept"})
}

func TestNoRelayWithoutAWholeSetup(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(*rig){
		"not set up":          func(r *rig) { testkit.Must(r, os.Remove(r.folder.Settings())) },
		"uninstall has begun": func(r *rig) { r.sessionFile(func(s *record.Record) { s.Unfinished = record.Uninstall }) },
		"external probe":      func(r *rig) { r.sessionFile(func(s *record.Record) { s.Choices.ExternalProbe = true }) },
	} {
		t.Run(cause, func(t *testing.T) {
			r := newRig(t)
			spoil(r)
			before := testkit.Snapshot(t, r.host.Home())
			_, err := client.Connect(r.host, "")
			r.refused(err, cause)
			r.refused(daemon.Start(t.Context(), r.host, r.folder), cause)
			output, status := r.shell().run(strings.Replace(r.Hook(), "claude-session-hook", "serve", 1))
			r.contains(fmt.Sprint("exit ", status, output), "exit 1", cause)
			output, status = r.shell().run(r.Agents())
			r.contains(fmt.Sprint("exit ", status, output), "exit 1", "no relay is listening")
			before.Check(t, r.host.Home())
		})
	}
}

func TestAFailedStartSaysWhy(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(*rig){
		"move it away":         func(r *rig) { testkit.Write(r, r.folder.Messages(), strings.Repeat("junk", 4096)) },
		"put the probe back":   func(r *rig) { testkit.Must(r, os.Remove(r.Probe)) },
		"relay init --socket":  func(r *rig) { testkit.Write(r, r.Socket, "a file of the person's") },
		"every user can write": func(r *rig) { testkit.Must(r, os.Mkdir(r.folder.Run(), 0)); _ = os.Chmod(r.folder.Run(), 0o777) },
	} {
		t.Run(cause, func(t *testing.T) {
			r := newRig(t)
			spoil(r)
			r.refused(daemon.Start(t.Context(), r.host, r.folder), cause)
		})
	}
}

func TestStopAndStoredLeaveNothingUnlisted(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	testkit.Must(t, os.Mkdir(r.folder.Run(), 0o700))
	testkit.Write(t, filepath.Join(r.host.WorkDir, "notes"), "notes")
	before := testkit.Snapshot(t, r.host.Home())
	stored := func(want int) []string {
		count, paths, err := daemon.Stored(r.folder)
		testkit.Must(t, err)
		same(t, count, want)
		return paths
	}
	same(t, stored(0), nil)
	same(t, daemon.Running(r.folder), false)
	before.Check(t, r.host.Home())

	r.person("alice").send(client.Draft{To: "alice", Files: []string{"notes"}})
	same(t, daemon.Running(r.folder), true)
	paths := stored(1)
	r.stop()
	same(t, daemon.Running(r.folder), false)
	stopped := testkit.Snapshot(t, r.host.Home())
	same(t, stored(1), paths)
	stopped.Check(t, r.host.Home())
	for _, path := range paths {
		testkit.Must(t, os.Remove(path))
	}
	before.Check(t, r.host.Home())
}

func TestAnotherServerOnTheSocketIsUsedAndLeftAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	testkit.Must(t, os.Mkdir(r.folder.Run(), 0o700))
	listener, err := net.Listen("unix", r.Socket)
	testkit.Must(t, err)
	defer listener.Close()
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { //nolint:errcheck // until closed
		fmt.Fprint(w, `{"ok":true,"data":{"agents":[{"name":"elsewhere"}]}}`)
	}))
	testkit.Must(t, daemon.Start(t.Context(), r.host, r.folder))
	same(t, daemon.Running(r.folder), false)
	r.stop()
	same(t, r.names(), "elsewhere")
}

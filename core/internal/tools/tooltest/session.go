package tooltest

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/server"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tools"
	"agentrelay.invalid/relay/core/messaging"
)

// patience is for what should happen at once, on a busy machine.
const patience = 30 * time.Second

// StartProcess starts an idle process to stand for a session, and returns the way to end it.
func (h *Home) StartProcess() (peer.Process, func()) {
	cmd := exec.Command("/bin/sleep", "600")
	testkit.Must(h, cmd.Start())
	end := sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	h.Cleanup(end)
	process, _ := peer.Find(cmd.Process.Pid)
	return process, end
}

func (s Subject) session(h *Home) {
	socket := h.Run(s.setup()).Grant.Socket
	h.serve(socket)
	start := s.StartSession
	if tools.ByID(s.ID).Info().Polls {
		start = func(h *Home) (<-chan string, func()) { return h.poll(socket, s.ID) }
	}
	deliveries, end := start(h)

	client, err := messaging.Connect(h.Host, "")
	testkit.Must(h, err)
	name := s.ID + "-api"
	listed := func() bool {
		agents, err := client.Agents(h.Context())
		testkit.Must(h, err)
		return slices.ContainsFunc(agents, func(a messaging.Agent) bool { return a.Name == name && a.Kind == s.ID })
	}
	h.await(name+" to be listed", listed)

	_, err = client.Send(h.Context(), messaging.Draft{To: name, Text: "the sender's words"})
	testkit.Must(h, err)
	select {
	case pointer := <-deliveries:
		if !strings.Contains(pointer, "from @tester") || strings.Contains(pointer, "sender's words") {
			h.Errorf("the session was handed:\n%s", pointer)
		}
	case <-time.After(patience):
		h.Fatal("the session was handed nothing")
	}

	end()
	h.await(name+" to leave the list", func() bool { return !listed() })
}

// serve runs the relay in this process, so that it knows a tool that the test has added.
func (h *Home) serve(socket string) {
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(h.Context(), h.Host, host.FolderOf(h.Host)) }()
	h.Cleanup(func() { testkit.Must(h, <-ended) })
	h.await("the relay", func() bool {
		conn, err := net.Dial("unix", socket)
		return err == nil && conn.Close() == nil
	})
}

// poll does what a plugin does, for one session.
func (h *Home) poll(socket, toolID string) (<-chan string, func()) {
	type answer struct{ Pointers []struct{ Text string } }
	report := func(ctx context.Context, status string) (answer, error) {
		session := map[string]string{"id": "one", "token": "token", "directory": "/src/api", "status": status}
		body, _ := json.Marshal(map[string]any{"sessions": []any{session}})
		return wire.Call[answer](ctx, wire.Client{Socket: socket}, http.MethodPost, "/"+toolID+"/poll", strings.NewReader(string(body)))
	}
	deliveries := make(chan string, 1)
	go func() {
		if got, err := report(h.Context(), "idle"); err == nil && len(got.Pointers) > 0 {
			deliveries <- got.Pointers[0].Text
		}
	}()
	return deliveries, func() {
		_, err := report(h.Context(), "ended")
		testkit.Must(h, err)
	}
}

func (h *Home) await(what string, done func() bool) {
	h.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			h.Fatalf("still waiting for %s", what)
		}
	}
}

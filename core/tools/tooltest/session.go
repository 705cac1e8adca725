package tooltest

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/relay"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools"
)

// defaultTimeout is for what should happen at once, on a busy machine.
const defaultTimeout = 30 * time.Second

// StartProcess starts an idle process to stand for a session, and returns the way to end it.
func (h *Home) StartProcess() (proc.Process, func()) {
	cmd := exec.Command("/bin/sleep", "600")
	testkit.Must(h, cmd.Start())
	end := sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	h.Cleanup(end)
	process, _ := proc.Find(cmd.Process.Pid)
	return process, end
}

// ListenAsInbox stands in for a session's inbox socket. It passes all that is written on each connection
// to take, and sends the message that take returns on the deliveries channel.
func (h *Home) ListenAsInbox(take func(written string) (message string, ok bool)) (socket string, deliveries <-chan string) {
	socket = filepath.Join(h.Dir, "inbox")
	inbox, err := net.Listen("unix", socket)
	testkit.Must(h, err)
	h.Cleanup(func() { _ = inbox.Close() })
	messages := make(chan string, 10)
	go func() {
		for {
			conn, err := inbox.Accept()
			if err != nil {
				return
			}
			written, _ := io.ReadAll(conn)
			_ = conn.Close()
			if message, ok := take(string(written)); ok {
				messages <- message
			}
		}
	}()
	return socket, messages
}

// Window is a stand-in for one window of a tool, in a folder called "api".
type Window struct {
	// Show puts a new conversation on screen, and returns what that conversation is handed. It
	// leaves running whatever the real tool does of the one before.
	Show func(id string) <-chan string
	// Fail does what the real tool does when a conversation's turn fails, for a reason.
	Fail func(id, reason string)
	// Modes lists the tool's permission modes. They are entered in this order, in one conversation.
	Modes []Mode
	// Close ends the window, and nothing that outlives it in the real tool.
	Close func()
}

// openWindow sets the tool up, and starts a relay and a stand-in for one window.
func (s Subject) openWindow(h *Home) Window {
	socket := h.Run(s.setup()).Grant.Socket
	h.serve(socket)
	if tools.ByID(s.ID).Info().Polls {
		return h.poll(socket, s.ID)
	}
	return s.StartSession(h)
}

// session checks that a name belongs to a window.
func (s Subject) session(h *Home) {
	window := s.openWindow(h)
	conn, err := client.Connect(h.Host, "")
	testkit.Must(h, err)
	name := s.ID + "-api"
	listed := func() (names []string) {
		agents, err := conn.Agents(h.Context())
		testkit.Must(h, err)
		for _, agent := range agents {
			if agent.Kind == s.ID {
				names = append(names, agent.Name)
			}
		}
		return names
	}
	draft := client.Draft{To: name, Text: "the sender's words"}
	for _, conversation := range []string{"one", "two"} {
		deliveries := window.Show(conversation)
		h.Await(name+" to be listed", func() bool { return slices.Contains(listed(), name) })
		_, err = conn.Rename(h.Context(), name, name) // it makes the relay look at the sessions again
		testkit.Must(h, err)
		_, err = conn.Send(h.Context(), draft)
		testkit.Must(h, err)
		h.expectPointer(deliveries, conversation)
		if names := listed(); len(names) != 1 {
			h.Errorf("one window is listed as %q", names)
		}
	}

	window.Close()
	if _, err := conn.Send(h.Context(), draft); err == nil || !strings.Contains(err.Error(), "has ended") {
		h.Errorf("a send to a closed window gave: %v", err)
	}
	h.Await(name+" to leave the list", func() bool { return len(listed()) == 0 })
}

func (h *Home) expectPointer(deliveries <-chan string, conversation string) {
	select {
	case pointer := <-deliveries:
		if !strings.Contains(pointer, "from @tester") || strings.Contains(pointer, "sender's words") {
			h.Errorf("the session was handed:\n%s", pointer)
		}
	case <-time.After(defaultTimeout):
		h.Fatalf("conversation %s, which is on screen, was handed nothing", conversation)
	}
}

// serve runs the relay in this process, so that it knows a tool that the test has added.
func (h *Home) serve(socket string) {
	ended := make(chan error, 1)
	go func() { ended <- relay.Serve(h.Context(), h.Host, host.FolderOf(h.Host), tools.All) }()
	h.Cleanup(func() { testkit.Must(h, <-ended) })
	h.Await("the relay", func() bool {
		conn, err := net.Dial("unix", socket)
		return err == nil && conn.Close() == nil
	})
}

// poll does what a plugin does, for one window.
func (h *Home) poll(socket, toolID string) Window {
	type answer struct {
		Pointers []struct{ Session, Text string }
	}
	report := func(id, status, failure string, rights api.Rights) (answer, error) {
		session := api.SessionReport{ID: id, Token: "token", Directory: "/src/api", Status: api.Status(status), Failure: failure, Rights: rights}
		body, _ := json.Marshal(map[string]any{"sessions": []any{session}})
		return api.Call[answer](h.Context(), api.Endpoint{Socket: socket}, http.MethodPost, "/"+toolID+"/poll", strings.NewReader(string(body)))
	}
	show := func(id string) <-chan string {
		deliveries := make(chan string, 1)
		go func() {
			if got, err := report(id, "idle", "", api.UnknownRights); err == nil && len(got.Pointers) > 0 && got.Pointers[0].Session == id {
				deliveries <- got.Pointers[0].Text
			}
		}()
		return deliveries
	}
	fail := func(id, reason string) {
		go report(id, "idle", reason, api.UnknownRights) //nolint:errcheck // it polls until the test ends
	}
	var modes []Mode // the plugin names the class, which the e2e tests check against the real tool
	for _, rights := range []api.Rights{api.Confined, api.Free, api.Judged, api.UnknownRights} {
		modes = append(modes, Mode{Name: "reported as " + string(rights), Rights: rights, Enter: func(id string) {
			go report(id, "idle", "", rights) //nolint:errcheck // it polls until the test ends
		}})
	}
	return Window{Show: show, Fail: fail, Modes: modes, Close: func() {
		_, err := report("last", "ended", "", api.UnknownRights)
		testkit.Must(h, err)
	}}
}

// Await waits for what should happen at once.
func (h *Home) Await(what string, done func() bool) {
	h.Helper()
	testkit.Eventually(h, defaultTimeout, what, done)
}

// failedTurn checks that whoever waits is told why the session could not take its turn.
func (s Subject) failedTurn(h *Home) {
	if s.NoSignOfFailure {
		return
	}
	const reason = "429 too many requests"
	window := s.openWindow(h)
	if window.Fail == nil {
		h.Fatal("its Window needs Fail, or its Subject NoSignOfFailure")
	}
	deliveries := window.Show("one")
	conn, err := client.Connect(h.Host, "")
	testkit.Must(h, err)
	var receipt api.Receipt
	h.Await("a message to be taken", func() bool {
		receipt, err = conn.Send(h.Context(), client.Draft{To: s.ID + "-api", Text: "the sender's words"})
		return err == nil
	})
	h.expectPointer(deliveries, "one")
	window.Fail("one", reason)

	waiting, stop := context.WithTimeout(h.Context(), defaultTimeout)
	defer stop()
	var news string
	_, _ = conn.Wait(waiting, receipt, func(latest string) { // it ends with an error, as no reply comes
		news += latest
		if strings.Contains(news, reason) {
			stop()
		}
	})
	if !strings.Contains(news, reason) {
		h.Errorf("the sender was told: %s", news)
	}
}

package codex_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/gofrs/flock"

	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/codex"
)

// fakeDaemon stands in for Codex's daemon. It runs in the test's own process.
type fakeDaemon struct {
	t      *testing.T
	folder string

	mu      sync.Mutex
	threads map[string]string
	ports   map[string]int
	turns   map[string]chan string
	heard   []string
}

type rpcMessage struct {
	ID     json.RawMessage
	Method string
	Params struct {
		ThreadID string
		Input    []struct{ Text string }
	}
}

// startDaemon listens for a Codex folder until the test ends.
func startDaemon(t *testing.T, folder string) *fakeDaemon {
	d := &fakeDaemon{t: t, folder: folder, threads: map[string]string{}, ports: map[string]int{}, turns: map[string]chan string{}}
	socket := filepath.Join(testkit.ShortTempDir(t), "daemon")
	listener, err := net.Listen("unix", socket)
	testkit.Must(t, err)
	symlink := filepath.Join(folder, codex.ControlSocket)
	testkit.Must(t, os.MkdirAll(filepath.Dir(symlink), 0o700))
	testkit.Must(t, os.Symlink(socket, symlink))
	server := &http.Server{Handler: http.HandlerFunc(d.serve), ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // it returns only once closed
	t.Cleanup(func() { _ = server.Close() })
	return d
}

// lockPath is the file whose lock shows that a thread runs.
func lockPath(folder, id string) string {
	return filepath.Join(folder, "thread-writer-locks", id+".lock")
}

// fakeWindow stands for a Codex at a terminal: a process that listens on a port.
type fakeWindow struct {
	PID   int
	Close func()
	port  int
}

// OpenWindow starts a window that shows nothing yet.
func (d *fakeDaemon) OpenWindow() fakeWindow {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	testkit.Must(d.t, err)
	defer listener.Close()
	socket, err := listener.File()
	testkit.Must(d.t, err)
	defer socket.Close()
	cmd := exec.Command("/bin/sleep", "600")
	cmd.ExtraFiles = []*os.File{socket}
	testkit.Must(d.t, cmd.Start())
	end := sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	d.t.Cleanup(end)
	return fakeWindow{PID: cmd.Process.Pid, Close: end, port: listener.Addr().(*net.TCPAddr).Port}
}

// Turns returns the text of each turn that is started in a thread which has been loaded.
func (d *fakeDaemon) Turns(id string) <-chan string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.turns[id]
}

// Load starts a thread for a window, or for none if that is the zero value. The thread is given as
// thread/read describes it. Load returns the way to unload it.
func (d *fakeDaemon) Load(window fakeWindow, id, thread string) (unload func()) {
	d.mu.Lock()
	d.threads[id] = thread
	d.ports[id] = window.port
	d.turns[id] = make(chan string, 100)
	d.mu.Unlock()
	testkit.Must(d.t, os.MkdirAll(filepath.Dir(lockPath(d.folder, id)), 0o700))
	// Locked before it has its name, so that no test has to wait for a second look at it.
	lock := flock.New(filepath.Join(d.folder, id))
	testkit.Must(d.t, lock.Lock())
	testkit.Must(d.t, os.Chtimes(lock.Path(), time.Now(), time.Now())) // finer than the clock of files
	testkit.Must(d.t, os.Rename(lock.Path(), lockPath(d.folder, id)))
	d.t.Cleanup(func() { _ = lock.Close() })
	return func() { testkit.Must(d.t, os.Remove(lockPath(d.folder, id))) }
}

// Describe changes what thread/read says of a thread. With "", it answers with an error.
func (d *fakeDaemon) Describe(id, thread string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.threads[id] = thread
}

// Heard returns the method of every message so far. An answer to a request has none.
func (d *fakeDaemon) Heard() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.heard)
}

func (d *fakeDaemon) serve(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer conn.CloseNow() //nolint:errcheck // the test is over
	for {
		var got rpcMessage
		if wsjson.Read(d.t.Context(), conn, &got) != nil {
			return
		}
		answer := d.answer(got)
		if got.ID == nil || got.Method == "" {
			continue
		}
		// Before each answer comes a request for the person, with the same id.
		_ = wsjson.Write(d.t.Context(), conn, map[string]any{"id": got.ID, "method": "item/commandExecution/requestApproval"})
		answer["id"] = got.ID
		_ = wsjson.Write(d.t.Context(), conn, answer)
	}
}

func (d *fakeDaemon) answer(got rpcMessage) map[string]any {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.heard = append(d.heard, got.Method)
	thread := d.threads[got.Params.ThreadID]
	switch {
	case got.Params.ThreadID != "" && thread == "":
		return map[string]any{"error": map[string]string{"message": "thread not found"}}
	case got.Method == "thread/read":
		return map[string]any{"result": map[string]json.RawMessage{"thread": []byte(thread)}}
	case got.Method == "config/read":
		return map[string]any{"result": map[string]any{"config": struct{}{}}}
	case got.Method == "turn/start":
		d.turns[got.Params.ThreadID] <- got.Params.Input[0].Text
	case got.Method == "mcpServerStatus/list" && d.ports[got.Params.ThreadID] != 0:
		server := map[string]string{"name": "codex_tui", "httpOrigin": fmt.Sprint("http://127.0.0.1:", d.ports[got.Params.ThreadID])}
		return map[string]any{"result": map[string]any{"data": []any{server}}}
	}
	return map[string]any{"result": struct{}{}}
}

package exchange_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/probe"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

// defaultTimeout is for what should happen within seconds, on a busy machine.
const defaultTimeout = 90 * time.Second

// programs is the folder for what the tests build.
var programs string

// TestMain lets the test binary stand in for the probe.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == host.ProbeName {
		h := host.Host{Env: os.Environ(), OS: runtime.GOOS, UID: os.Geteuid(), Executable: os.Args[0]}
		h.ManagedDir = filepath.Join(h.Home(), "managed")
		os.Exit(probe.Main(h, os.Args[2:], os.Stdin, os.Stdout, os.Stderr))
	}
	_ = flag.Set("test.parallel", "6") // they mostly wait
	var err error
	if programs, err = os.MkdirTemp("", "relay-programs"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(programs)
	m.Run()
}

var buildHub = sync.OnceValues(func() (string, error) { return testkit.Build(programs, link.HubName) })

// machine is a home in which setup has run.
type machine struct {
	testing.TB
	host   host.Host
	folder host.Folder
	probe  string
	socket string
}

func newMachine(t testing.TB) *machine {
	t.Helper()
	program, err := os.Executable()
	testkit.Must(t, err)
	return newMachineWith(t, program, testkit.ShortTempDir(t))
}

func newMachineWith(t testing.TB, program, home string) *machine {
	t.Helper()
	m := &machine{TB: t, host: host.Host{Env: []string{"HOME=" + home}, OS: runtime.GOOS, UID: os.Geteuid()}}
	m.host.ManagedDir = filepath.Join(home, "managed")
	m.folder = host.FolderOf(m.host)
	m.probe = host.ProbeIn(string(m.folder))
	m.socket = m.folder.Socket(m.host.UID)
	m.setUp(program)
	t.Cleanup(func() {
		if log, _ := os.ReadFile(daemon.Log(m.folder)); t.Failed() || bytes.Contains(log, []byte("goroutine ")) {
			t.Errorf("the log of %s:\n%.5000s", home, log)
		}
		testkit.Must(t, os.RemoveAll(m.folder.Settings())) // so that nothing starts the relay again
		m.stop()
		races, _ := filepath.Glob(filepath.Join(home, "race.*")) // see race_test.go
		for _, report := range races {
			t.Error(testkit.Read(t, report))
		}
	})
	return m
}

func (m *machine) setUp(program string) {
	testkit.Must(m, os.MkdirAll(filepath.Dir(m.probe), 0o700))
	testkit.Must(m, os.Symlink(program, m.probe))
	settings := record.Record{Choices: record.Choices{Tools: []string{"opencode"}, Probe: m.probe, Socket: m.socket}}
	testkit.Write(m, m.folder.Settings(), string(settings.EncodeSettings()))
}

func (m *machine) stop() { testkit.Must(m, daemon.Stop(m.folder, []string{m.socket})) }

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	testkit.Eventually(t, defaultTimeout, what, done)
}

// agent is a person, or a session that the test's own process runs.
type agent struct {
	*machine
	name   string
	client api.Endpoint
	report api.SessionReport
}

func (m *machine) agent(name string, header http.Header) *agent {
	start := func(ctx context.Context) error { return daemon.Start(ctx, m.host, m.folder) }
	return &agent{machine: m, name: name, client: api.Endpoint{Socket: m.socket, Header: header, Start: start, Timeout: defaultTimeout}}
}

func (m *machine) owner() *agent { return m.agent("owner", http.Header{api.HeaderAs: {"owner"}}) }

// person joins under a name.
func (m *machine) person(name string) *agent {
	m.Helper()
	a := m.agent(name, http.Header{api.HeaderAs: {name}})
	a.inbox()
	return a
}

// session starts opencode-PROJECT, which works in /work/PROJECT.
func (m *machine) session(project string) *agent {
	m.Helper()
	a := m.agent("opencode-"+project, http.Header{api.HeaderSession: {project}})
	a.report = api.SessionReport{Rights: api.Confined, ID: project, Token: project, Directory: "/work/" + project}
	a.become("idle")
	return a
}

// poll reports the session as its plugin would. The answer holds its pointers.
func (a *agent) poll(handed ...string) io.ReadCloser {
	a.Helper()
	body, _ := json.Marshal(map[string]any{"sessions": []api.SessionReport{a.report}, "handed": handed})
	answer, err := a.client.Stream(a.Context(), http.MethodPost, "/opencode/poll", bytes.NewReader(body))
	testkit.Must(a, err)
	return answer
}

func (a *agent) become(status string) {
	a.Helper()
	a.report.Status = api.Status(status)
	a.poll().Close()
}

// pointers waits for some, and returns their refs.
func (a *agent) pointers() (refs []string) {
	a.Helper()
	eventually(a, "a pointer", func() bool {
		refs = a.decodePointers(a.poll())
		return len(refs) > 0
	})
	return refs
}

func (a *agent) decodePointers(stream io.ReadCloser) (refs []string) {
	a.Helper()
	defer stream.Close()
	var answer api.Answer[struct{ Pointers []struct{ Ref string } }]
	testkit.Must(a, json.NewDecoder(stream).Decode(&answer))
	for _, pointer := range answer.Data.Pointers {
		refs = append(refs, pointer.Ref)
	}
	return refs
}

// next waits for a pointer, and returns what reading it prints.
func (a *agent) next() string {
	a.Helper()
	return must[api.Text](a, "GET /messages?ref="+a.pointers()[0], "").Text
}

func call[T any](a *agent, route, body string) (T, error) {
	method, path, _ := strings.Cut(route, " ")
	return api.Call[T](a.Context(), a.client, method, path, strings.NewReader(body))
}

func must[T any](a *agent, route, body string) T {
	a.Helper()
	answer, err := call[T](a, route, body)
	if err != nil {
		a.Fatalf("%s: %v", route, err)
	}
	return answer
}

// send takes more of the query after the address, as in "bob@box&reply_to=1".
func (a *agent) send(to, text string) api.Receipt {
	a.Helper()
	return must[api.Receipt](a, "POST /send?to="+to, text)
}

func (a *agent) sendFile(to, name string, content []byte) api.Receipt {
	a.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, _ := form.CreateFormFile("file", name)
	_, _ = part.Write(content)
	testkit.Must(a, form.Close())
	client := a.client
	client.Header = client.Header.Clone()
	client.Header.Set("Content-Type", form.FormDataContentType())
	receipt, err := api.Call[api.Receipt](a.Context(), client, http.MethodPost, "/upload?to="+url.QueryEscape(to), &body)
	testkit.Must(a, err)
	return receipt
}

// inbox returns what is unread, and leaves it so.
func (a *agent) inbox() []api.Message {
	a.Helper()
	return must[api.Messages](a, "GET /inbox", "").Messages
}

// awaitInbox waits until so many messages are unread.
func (a *agent) awaitInbox(count int) (unread []api.Message) {
	a.Helper()
	eventually(a, fmt.Sprintf("%d messages for %s", count, a.name), func() bool {
		unread = a.inbox()
		return len(unread) >= count
	})
	return unread
}

func textsOf(messages []api.Message) (texts []string) {
	for _, m := range messages {
		texts = append(texts, m.Text)
	}
	return texts
}

// awaitState waits until the log shows a message in a state.
func (m *machine) awaitState(id uint64, want api.State) {
	m.Helper()
	eventually(m, fmt.Sprintf("message %d to be %s", id, want), func() bool {
		page := must[api.LogPage](m.owner(), fmt.Sprintf("GET /log?after=%d&before=%d", id-1, id+1), "")
		return len(page.Messages) == 1 && page.Messages[0].State == want
	})
}

func (m *machine) links() api.Links {
	m.Helper()
	return must[api.Links](m.owner(), "GET /links", "")
}

// awaitLink waits until the machine's first link is in a state, or down with a code.
func (m *machine) awaitLink(want string) (found api.Link) {
	m.Helper()
	defer func() {
		if m.Failed() {
			m.Logf("the link was %+v", found)
		}
	}()
	eventually(m, "the link to be "+want, func() bool {
		for _, found = range m.links().Links {
			return string(found.State) == want || found.Code == want
		}
		return false
	})
	return found
}

// awaitAgent waits until an agent is listed with a status, or with "", is not listed.
func (m *machine) awaitAgent(name, status string) {
	m.Helper()
	eventually(m, fmt.Sprintf("%s to be %q", name, status), func() bool {
		for _, listed := range must[api.Agents](m.owner(), "GET /agents", "").Agents {
			if listed.Name == name {
				return string(listed.Status) == status
			}
		}
		return status == ""
	})
}

func (m *machine) awaitHeld(count int) (held []api.HeldMessage) {
	m.Helper()
	eventually(m, fmt.Sprintf("%d held messages", count), func() bool {
		held = m.links().Held
		return len(held) == count
	})
	return held
}

func (m *machine) edit(name string, change func(*link.Config)) {
	m.Helper()
	r, err := link.Load(m.folder, name)
	testkit.Must(m, err)
	change(&r)
	testkit.Must(m, link.Save(m.folder, r))
	m.links()
}

func contains(t testing.TB, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("missing %q in:\n%.2000s", want, got)
		}
	}
}

// refused requires a refusal whose code, message or hint holds each of wants.
func refused(t testing.TB, err error, wants ...string) {
	t.Helper()
	refusal, ok := problem.AsRefusal(err)
	if !ok {
		t.Fatalf("got %v; want a refusal with %q", err, wants)
	}
	contains(t, refusal.Code+" "+refusal.Error()+" "+refusal.Hint, wants...)
}

package tui

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/verify"
)

const (
	enter = "\r"
	esc   = "\x1b"
	down  = "j"

	toConsent = enter + enter + enter
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newHost makes a home folder with some logins.
func newHost(t *testing.T, logins ...string) host.Host {
	home, err := os.MkdirTemp("/tmp", "relay") // short, since a socket's path is in it
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	h := host.Host{Env: []string{"HOME=" + home}, OS: "linux", UID: os.Geteuid(), Executable: filepath.Join(home, "relay"), ManagedDir: filepath.Join(home, "managed")}
	must(t, os.WriteFile(h.Executable, []byte("agent-relay-setup: this program is also the probe"), 0o755))
	for _, login := range logins {
		must(t, os.Mkdir(filepath.Join(home, login), 0o755))
		must(t, os.WriteFile(filepath.Join(home, login, ".claude.json"), []byte("{}"), 0o644))
	}
	return h
}

// session is the full-screen wizard at 80x24, with a scripted proof and relay.
type session struct {
	t     *testing.T
	flow  *flow
	relay *scriptedRelay
	keys  *io.PipeWriter
	ended chan error

	mu     sync.Mutex
	output []byte
	seen   int // how much of it earlier waits have used
}

// start opens the wizard, after prepare has had its say on the flow.
func start(t *testing.T, h host.Host, job core.Job, prepare ...func(*flow)) *session {
	in, keys := io.Pipe()
	s := &session{t: t, keys: keys, ended: make(chan error, 1), relay: &scriptedRelay{rosters: make(chan []api.Agent), replies: make(chan error, 1)}}
	terminal := Terminal{Host: h, In: in, Out: s}
	s.flow = terminal.newFlow(t.Context(), job)
	s.flow.verify = proves(verify.Runs)
	s.flow.connect = func(host.Host) (messenger, error) { return s.relay, nil }
	for _, change := range prepare {
		change(s.flow)
	}
	go func() {
		_, err := terminal.guide(s.flow)
		s.ended <- err
	}()
	t.Cleanup(func() { _ = keys.Close() })
	return s
}

func (s *session) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output = append(s.output, data...)
	return len(data), nil
}

// press types keys, waits for each text to be drawn, and returns all that was drawn meanwhile.
func (s *session) press(keys string, texts ...string) string {
	s.t.Helper()
	if keys != "" {
		_, err := io.WriteString(s.keys, keys)
		must(s.t, err)
	}
	deadline := time.Now().Add(time.Minute)
	for _, text := range texts {
		for !strings.Contains(s.unseen(false), text) {
			if time.Now().After(deadline) {
				s.t.Fatalf("after %q, %q never appeared in:\n%s", keys, text, s.unseen(false))
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
	return s.unseen(true)
}

func (s *session) unseen(use bool) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	drawn := ansi.Strip(string(s.output[s.seen:]))
	if use {
		s.seen = len(s.output)
	}
	return drawn
}

// finish types the last keys, and returns the summary that stays in the terminal.
func (s *session) finish(keys string) string {
	s.t.Helper()
	s.press(keys)
	must(s.t, <-s.ended)
	const leaveFullScreen = "\x1b[?1049l"
	_, summary, _ := strings.Cut(string(s.output), leaveFullScreen)
	return ansi.Strip(summary)
}

// proves is a proof in which a command that should run does as given.
func proves(verdict verify.Verdict) func(context.Context, host.Host, verify.Options) (verify.Proof, error) {
	return func(context.Context, host.Host, verify.Options) (verify.Proof, error) { return proofOf(verdict), nil }
}

func proofOf(verdict verify.Verdict) verify.Proof {
	row := verify.Row{Name: "read a message", Expected: verify.Runs}
	row.Observe(verdict)
	return verify.Proof{OK: row.OK, Logins: []verify.Login{{OK: row.OK, Title: "Tool", Rows: []verify.Row{row}}}}
}

// scriptedRelay lists the sessions and ends each wait as the test tells it to.
type scriptedRelay struct {
	rosters chan []api.Agent
	replies chan error // nil for a pong
	sent    []client.Draft
}

func (r *scriptedRelay) Agents(context.Context) ([]api.Agent, error) { return nil, nil }

func (r *scriptedRelay) Watch(ctx context.Context, _ client.WatchQuery, take func(api.Event) error) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case agents := <-r.rosters:
			_ = take(api.Event{Roster: &api.Roster{Agents: agents}})
		}
	}
}

func (r *scriptedRelay) Send(_ context.Context, draft client.Draft) (api.Receipt, error) {
	r.sent = append(r.sent, draft)
	return api.Receipt{}, nil
}

func (r *scriptedRelay) Wait(ctx context.Context, _ api.Receipt, report func(string)) (api.Message, error) {
	report("It has read it.")
	select {
	case <-ctx.Done():
		return api.Message{}, ctx.Err()
	case err := <-r.replies:
		return api.Message{Text: "pong!"}, err
	}
}

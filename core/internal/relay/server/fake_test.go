package server

import (
	"log/slog"
	"os"
	"sync"
	"testing"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

// fakeTool has one session, and is that session's inbox.
type fakeTool struct {
	tool.Tool

	mu       sync.Mutex // a test holds it to make the finder hang
	searches int
	status   string
	obstacle tool.Obstacle
	mayHold  bool
	handed   []string
	others   []tool.Session
}

func (*fakeTool) Info() tool.Info { return tool.Info{ID: "fake"} }

func (f *fakeTool) Sessions(tool.Env) []tool.Session {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.searches++
	process, _ := peer.Find(os.Getpid())
	return append([]tool.Session{{ID: "one", Process: process, Folder: "/api", Status: f.status, Inbox: f}}, f.others...)
}

func (f *fakeTool) Deliver(text string) error {
	f.handed = append(f.handed, text)
	return nil
}

func (f *fakeTool) Obstacle(host.Host) tool.Obstacle { return f.obstacle }

func (f *fakeTool) MayHold() bool { return f.mayHold }

func (*fakeTool) Limits() tool.Limits { return tool.Limits{} }

// withFakeTool returns a server that does not listen, and knows no other tool.
func withFakeTool(t *testing.T) (*server, *fakeTool) {
	fake := &fakeTool{status: "idle"}
	listed := tools.All
	tools.All = []tool.Tool{fake}
	t.Cleanup(func() { tools.All = listed })

	s := &server{folder: host.Folder(t.TempDir()), log: slog.New(slog.DiscardHandler)}
	settings := record.Record{Choices: record.Choices{Tools: []string{"fake"}, Probe: "/probe", Socket: "/socket"}}
	testkit.Write(t, s.folder.Settings(), string(settings.EncodeSettings()))
	var err error
	s.store, err = store.Open(s.folder)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, s.store.Close()) })
	s.roster, err = loadRoster(s.store, s.changes.notify)
	testkit.Must(t, err)
	return s, fake
}

// fakeSession returns the fake tool's session as it is now.
func fakeSession(t *testing.T, s *server) (snapshot, member) {
	t.Helper()
	v, err := s.lookAfresh()
	testkit.Must(t, err)
	session, err := v.named("fake-api")
	testkit.Must(t, err)
	return v, session
}

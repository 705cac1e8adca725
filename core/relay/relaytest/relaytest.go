// Package relaytest gives tests of the relay's parts a store, a roster and one made-up tool. It
// opens no socket, so it works inside testing/synctest, where the test controls the clock.
package relaytest

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Fake is a tool with one session, fake-api, and is that session's inbox.
type Fake struct {
	tool.Tool

	// These are set before the relay's goroutines run.
	CannotBeWoken bool
	TakesQuietly  bool
	Output        tool.Output

	sync.Mutex    // guards the rest while the relay's goroutines run
	Searches      int
	OnSearch      func() // runs before each search, with no lock held
	Status        api.Status
	Rights        api.Rights
	LastTurn      tool.Turn
	Turns         int
	Finished      []api.FinishedTurn
	Blocked       tool.Obstacle
	Holds         bool
	Handed        []string
	HandedQuietly []string
	Others        []tool.Session
}

// Info implements tool.Tool.
func (f *Fake) Info() tool.Info {
	return tool.Info{ID: "fake", CannotBeWoken: f.CannotBeWoken, Output: f.Output}
}

var thisProcess, _ = proc.Find(os.Getpid())

// Sessions implements tool.Finder.
func (f *Fake) Sessions(tool.Env) []tool.Session {
	if f.OnSearch != nil {
		f.OnSearch()
	}
	f.Lock()
	defer f.Unlock()
	f.Searches++
	var inbox tool.Inbox = f
	if f.TakesQuietly {
		inbox = quietFake{f}
	}
	return append([]tool.Session{{ID: "one", Process: thisProcess, Folder: "/api", Status: f.Status, Rights: f.Rights, LastTurn: f.LastTurn, Turns: f.Turns, Finished: f.Finished, Inbox: inbox}}, f.Others...)
}

// Deliver implements tool.Inbox.
func (f *Fake) Deliver(text string) error {
	f.Lock()
	defer f.Unlock()
	f.Handed = append(f.Handed, text)
	return nil
}

type quietFake struct{ *Fake }

// DeliverQuietly implements tool.QuietInbox.
func (f quietFake) DeliverQuietly(text string) error {
	f.Lock()
	defer f.Unlock()
	f.HandedQuietly = append(f.HandedQuietly, text)
	return nil
}

// Obstacle implements tool.Inbox.
func (f *Fake) Obstacle(host.Host) tool.Obstacle { return f.Blocked }

// Limits implements tool.Inbox.
func (*Fake) Limits() tool.Limits { return tool.Limits{} }

// AwaitHold implements tool.Holder.
func (*Fake) AwaitHold(context.Context) bool { return false }

// HasHeld implements tool.Holder.
func (f *Fake) HasHeld() bool { return f.Holds }

// Rig is a relay that does not listen, and knows no tool but Fake.
type Rig struct {
	roster.Config
	Roster *roster.Roster
	Fake   *Fake
	t      testing.TB
}

// New makes a rig.
func New(t testing.TB) *Rig {
	r := &Rig{Fake: &Fake{Status: api.StatusIdle, Rights: api.Confined}, t: t}
	r.Config = roster.Config{Tools: tool.List{r.Fake}, Folder: host.Folder(t.TempDir()), Log: slog.New(slog.DiscardHandler)}
	settings := record.Record{Choices: record.Choices{Tools: []string{"fake"}, Probe: "/probe", Socket: "/socket"}}
	testkit.Write(t, r.Folder.Settings(), string(settings.EncodeSettings()))
	var err error
	r.Store, err = store.Open(r.Folder)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, r.Store.Close()) })
	r.Roster, err = roster.Load(r.Config)
	testkit.Must(t, err)
	return r
}

// Session returns the fake tool's session as it is now.
func (r *Rig) Session() (roster.View, roster.Agent) {
	r.t.Helper()
	v, err := r.Roster.LookAfresh()
	testkit.Must(r.t, err)
	session, err := v.Named("fake-api")
	testkit.Must(r.t, err)
	return v, session
}

// FailWrites makes every write to the store fail until restore is called. It puts a descriptor
// that only reads in the place of the store's own.
func (r *Rig) FailWrites() (restore func()) {
	var file, candidate unix.Stat_t
	testkit.Must(r.t, unix.Stat(r.Folder.Messages(), &file))
	own := 0
	for unix.Fstat(own, &candidate) != nil || candidate.Dev != file.Dev || candidate.Ino != file.Ino {
		own++
	}
	writable, err := unix.Dup(own)
	testkit.Must(r.t, err)
	readOnly, err := os.Open(r.Folder.Messages())
	testkit.Must(r.t, err)
	defer readOnly.Close()
	testkit.Must(r.t, unix.Dup2(int(readOnly.Fd()), own))
	return func() {
		testkit.Must(r.t, unix.Dup2(writable, own))
		testkit.Must(r.t, unix.Close(writable))
	}
}

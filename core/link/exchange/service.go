// Package exchange carries messages between this relay and the machines that it is linked to.
// It keeps each link connected, sends what waits for it, and decides what may come in.
//
// A Service (service.go) has one runningLink for each link's config (running_link.go), which makes
// one connection after another (dial.go, connection.go). Over a connection go messages (send.go,
// receive.go), their states (state_reports.go) and cards, which list each machine's agents (cards.go).
package exchange

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// The other machines are told the status of the sessions here: within a tick while a message from
	// one of them is fresh, and otherwise within idleScanInterval.
	idleScanInterval = 5 * time.Second
	freshFor         = 10 * time.Minute
)

// Service runs every link of one relay.
type Service struct {
	Links    *Links
	Folder   host.Folder
	Store    *store.Store
	Roster   *roster.Roster
	Gate     mail.Gate
	Mail     *mail.Office
	Outcomes *mail.Tracker
	Log      *slog.Logger

	hub          transport.Hub
	logins       *remote.Logins
	lastIncoming atomic.Int64 // in Unix seconds

	reloading sync.Mutex // guards the rest
	ctx       context.Context
	lastRead  map[string]fs.FileInfo // the configs and their folder, by path; nil if they must be read again
}

// Start connects the links. Call it before any other method, and Run after it.
func (s *Service) Start(ctx context.Context) {
	s.ctx = ctx
	s.hub.Dir = link.HubDir(s.Folder)
	s.logins = remote.NewLogins(link.LoginsPath(s.Folder))
	s.logins.StartSaving()
	// A link may have been removed while no relay ran.
	withUnread, _ := s.Store.WithUnread() // every request reports a failure
	known := s.Roster.Links()
	waiting, _ := s.Store.Holds()
	for _, held := range waiting {
		known = append(known, linkOf(held))
	}
	for _, id := range withUnread {
		known = append(known, store.Identity{ID: id}.Link())
	}
	slices.Sort(known)
	for _, name := range slices.Compact(known) {
		if name != "" {
			s.forgetIfRemoved(name)
		}
	}
	s.reload()
}

// Run applies changes to the links' configs until Start's context ends, and returns when every link has stopped.
func (s *Service) Run() {
	for lastLook := time.Now(); roster.Sleep(s.ctx, roster.UntilNext(roster.Tick)); {
		s.reload()
		isFresh := time.Since(time.Unix(s.lastIncoming.Load(), 0)) < freshFor
		if s.isConnected() && (isFresh || time.Since(lastLook) > idleScanInterval) {
			_, _ = s.Roster.Look() // every request reports a failure
			lastLook = time.Now()
		}
	}
	s.reloading.Lock()
	defer s.reloading.Unlock()
	for _, l := range s.Links.current() {
		l.stop()
	}
}

func (s *Service) isConnected() bool {
	for _, l := range s.Links.current() {
		if l.connection.Load() != nil {
			return true
		}
	}
	return false
}

// reload starts, changes and stops links to match the configs.
func (s *Service) reload() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if s.ctx.Err() != nil || s.areConfigsUnchanged() {
		return
	}
	s.lastRead = map[string]fs.FileInfo{}
	s.noteRead(link.Dir(s.Folder))
	before, after := s.Links.current(), map[string]*runningLink{}
	for _, name := range link.Names(s.Folder) {
		s.noteRead(link.Path(s.Folder, name))
		config, err := link.Load(s.Folder, name)
		if disk.IsAbsent(err) {
			continue
		}
		config.Name = name
		old := before[name]
		if old != nil && old.updateTerms(config) {
			after[name] = old
			continue
		}
		if old != nil {
			old.stop()
			s.dropHubData(old.config(), config)
		}
		after[name] = s.startLink(config, err)
	}
	for name := range before {
		if after[name] == nil && mail.HoldsEverything(s.Links, name) {
			s.logRemoval(name, s.closeQuestions(name))
		}
	}
	s.Links.byName.Store(&after)
	for name, old := range before {
		if after[name] == nil {
			old.stop()
			s.dropHubData(old.config(), link.Config{})
			s.forgetIfRemoved(name)
		}
	}
	for name, l := range after {
		if err := l.applyTerms(); err != nil {
			s.Log.Error("applying a link's terms to what waits", "link", name, "error", err)
			s.lastRead = nil // so that it is tried again
		}
	}
}

// areConfigsUnchanged looks at each file as well as at the folder, which an edit in place does not change.
func (s *Service) areConfigsUnchanged() bool {
	for path, then := range s.lastRead {
		if now, _ := os.Stat(path); (then != nil || now != nil) && !disk.Unchanged(then, now) {
			return false
		}
	}
	return s.lastRead != nil
}

// noteRead must be called before the path is read.
func (s *Service) noteRead(path string) {
	info, _ := os.Stat(path)                                           // nil if it is missing
	if info != nil && time.Since(info.ModTime()).Abs() < roster.Tick { // it may change again with the same time
		s.lastRead = nil
	}
	if s.lastRead != nil {
		s.lastRead[path] = info
	}
}

// List returns the state of each link, and what waits for approval.
func (s *Service) List() (api.Links, error) {
	s.reload()
	v, err := s.Roster.Look()
	if err != nil {
		return api.Links{}, err
	}
	approvals, err := s.Store.Approvals()
	if err != nil {
		return api.Links{}, err
	}
	list := api.Links{Links: []api.Link{}}
	list.Held = slices.DeleteFunc(approvals.Held, func(held api.HeldMessage) bool { return held.Link == "" })
	links := s.Links.current()
	for _, name := range slices.Sorted(maps.Keys(links)) {
		shown := links[name].snapshot()
		links[name].retryNow.Wake()
		unsent, err := s.Store.Unsent(name)
		if err != nil {
			return api.Links{}, err
		}
		shown.Waiting = len(unsent)
		shown.Agents = []string{}
		for _, agent := range s.Roster.Latest(v).LinkedTo(name) {
			shown.Agents = append(shown.Agents, agent.Name)
		}
		list.Links = append(list.Links, shown)
	}
	return list, nil
}

// heldOver returns what waits for approval here, on its way in or out over a link.
func (s *Service) heldOver(name string) ([]store.Held, error) {
	all, err := s.Store.Holds()
	return slices.DeleteFunc(all, func(held store.Held) bool { return linkOf(held) != name }), err
}

func linkOf(held store.Held) string {
	return cmp.Or(store.Identity{ID: held.From}.Link(), store.Identity{ID: held.To}.Link())
}

// PrepareAttach prepares the far end of a link that runs over a command, such as ssh, for a connection
// from the near end. The caller passes that connection to take.
func (s *Service) PrepareAttach(ctx context.Context, id string) (take func(net.Conn), err error) {
	s.reload()
	for _, l := range s.Links.current() {
		if config := l.config(); config.ID == id && config.End == link.Far && config.Server == nil {
			return l.reserve(ctx)
		}
	}
	return nil, problem.Refuse(http.StatusNotFound, link.CodeGone, "", "this machine has no such link")
}

// isNotFound is for what the store never had, or has let expire.
func isNotFound(err error) bool { return errors.Is(err, store.ErrNotFound) }

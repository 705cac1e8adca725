// Package relay is the local server that stores messages and hands them on. It puts the relay's
// parts together (serve.go), and serves them over HTTP on a Unix socket.
//
// To follow a message, start at the table in routes.go. call.go checks the request and caller.go
// works out who is calling. route_send.go then gives the draft to package mail, which addresses
// it, stores it, hands it over and reports its outcome.
package relay

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/link/exchange"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	tidyInterval    = time.Hour
	shutdownTimeout = time.Second
	// workersTimeout bounds the wait for background work at exit. A worker can be blocked for ever
	// inside bbolt, if the store was overwritten during a transaction.
	workersTimeout = 3 * time.Second
)

// Serve runs the folder's relay until ctx ends. It returns nil at once if there already is one.
// Only the sessions of the given tools can join.
func Serve(ctx context.Context, h host.Host, folder host.Folder, tools tool.List) error {
	lock, err := daemon.Claim(ctx, folder)
	if errors.Is(err, daemon.ErrRunning) || errors.Is(err, context.Canceled) {
		return nil
	}
	if err != nil {
		return err
	}
	defer lock.Release() //nolint:errcheck // the next start removes a dead socket too

	logFile, err := lock.OpenLog()
	if err != nil {
		return err
	}
	defer logFile.Close()
	_ = debug.SetCrashOutput(logFile, debug.CrashOptions{}) // nobody reads standard error for long

	messages, err := lock.OpenStore()
	if err != nil {
		return err
	}
	defer messages.Close()
	log := slog.New(slog.NewTextHandler(logFile, nil))
	s, err := assemble(roster.Config{Tools: tools, Host: h, Folder: folder, Socket: lock.Choices.Socket, Store: messages, Log: log})
	if err != nil {
		return err
	}
	listener, err := lock.Listen(h.UID)
	if err != nil {
		return err
	}
	return run(ctx, s, listener, lock)
}

// assemble builds the relay's parts. Each part uses only parts that are built before it.
func assemble(c roster.Config) (*server, error) {
	agents, err := roster.Load(c)
	if err != nil {
		return nil, err
	}
	links := &exchange.Links{}
	s := &server{Host: c.Host, Folder: c.Folder, Tools: c.Tools, Log: c.Log, Store: c.Store, Roster: agents}
	s.Gate = mail.Gate{Store: c.Store, Roster: agents}
	s.Outcomes = &mail.Tracker{Store: c.Store, Roster: agents, Gate: s.Gate, Links: links, Log: c.Log}
	s.Mail = &mail.Office{Store: c.Store, Roster: agents, Gate: s.Gate, Links: links, Outcomes: s.Outcomes}
	s.Deliverer = &mail.Deliverer{Store: c.Store, Roster: agents, Gate: s.Gate, Log: c.Log}
	s.Collector = &mail.Collector{Office: s.Mail, Log: c.Log}
	s.History = &mail.History{Store: c.Store, Roster: agents, Gate: s.Gate, Outcomes: s.Outcomes}
	s.Exchange = &exchange.Service{
		Links: links, Folder: c.Folder, Store: c.Store, Roster: agents, Gate: s.Gate, Mail: s.Mail, Outcomes: s.Outcomes, Log: c.Log,
	}
	s.Pager, err = newPager(c.Host, c.Folder, c.Store, agents, c.Log)
	return s, err
}

func run(ctx context.Context, s *server, listener net.Listener, lock *daemon.Lock) error {
	ctx, stop := context.WithCancel(ctx)
	web := &http.Server{
		Handler:           s.handler(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnContext:       withCredentials,
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelError),
	}
	s.Exchange.Start(ctx)
	var workers sync.WaitGroup
	delivering, stopDelivering := context.WithCancel(context.WithoutCancel(ctx)) // outlasts the last request
	workers.Go(func() { s.Deliverer.Run(delivering) })
	workers.Go(func() { s.Roster.Run(ctx) })
	workers.Go(func() { s.Outcomes.Run(ctx) })
	workers.Go(func() { s.Collector.Run(ctx) })
	workers.Go(func() { s.Pager.Run(ctx) })
	workers.Go(func() { s.keepTidy(ctx) })
	workers.Go(s.Exchange.Run)
	workers.Go(func() {
		defer stop()
		waitUntilNotNeeded(ctx, s.Store, lock)
	})
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- web.Serve(listener)
	}()
	<-ctx.Done()

	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if web.Shutdown(deadline) != nil {
		_ = web.Close()
	}
	stopDelivering()
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		workers.Wait()
	}()
	select {
	case <-finished:
	case <-time.After(workersTimeout):
	}
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// waitUntilNotNeeded returns when ctx ends, or when this relay can no longer be reached or keep
// what it is sent. The next command or plugin then starts one that can.
func waitUntilNotNeeded(ctx context.Context, messages *store.Store, lock *daemon.Lock) {
	for lock.StillNeeded() && messages.Intact() {
		select {
		case <-ctx.Done():
			return
		case <-messages.Lost():
		case <-time.After(roster.UntilNext(daemon.CheckInterval)):
		}
	}
}

// keepTidy tidies the store and the roster at once, and then at intervals until ctx ends. It also
// finishes a `relay clean` that was cut short.
func (s *server) keepTidy(ctx context.Context) {
	for {
		if err := errors.Join(s.scrub(), tidyStore(s.Store), s.Roster.Forget()); err != nil {
			s.Log.Error("tidying the store", "error", err)
		}
		if !roster.Sleep(ctx, tidyInterval) {
			return
		}
	}
}

// tidyStore deletes old messages only if the person has set how long to keep them.
func tidyStore(messages *store.Store) error {
	retention, err := messages.Retention()
	if err != nil {
		return err
	}
	if retention == 0 {
		return messages.Tidy()
	}
	return messages.Prune(time.Now().Add(-retention))
}

// Package server is the built-in relay: HTTP on a Unix socket, for one user on one machine.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/relay/daemon"
	"agentrelay.invalid/relay/core/internal/relay/store"
)

const (
	retention = 30 * 24 * time.Hour

	expiryInterval = time.Hour
	shutdownWait   = time.Second
)

type server struct {
	host    host.Host
	folder  host.Folder
	socket  string
	store   *store.Store
	log     *slog.Logger
	setup   atomic.Pointer[setup]
	roster  *roster
	sends   limiter
	scans   scans
	waits   waits
	changes signal // of messages, their state or the roster
}

// Serve is the folder's relay until ctx ends. It returns nil at once if there already is one.
func Serve(ctx context.Context, h host.Host, folder host.Folder) error {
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

	s := &server{host: h, folder: folder, socket: lock.Choices.Socket, log: slog.New(slog.NewTextHandler(logFile, nil))}
	if s.store, err = store.Open(folder); err != nil {
		return err
	}
	defer s.store.Close()
	s.store.Sign()
	if s.roster, err = loadRoster(s.store, s.changes.notify); err != nil {
		return err
	}
	listener, err := lock.Listen(h.UID)
	if err != nil {
		return err
	}
	return s.run(ctx, listener, lock)
}

func (s *server) run(ctx context.Context, listener net.Listener, lock *daemon.Lock) (err error) {
	ctx, stop := context.WithCancel(ctx)
	web := &http.Server{
		Handler:           s.routes(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnContext:       withCredentials,
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelError),
	}
	var workers sync.WaitGroup
	delivering, stopDelivering := context.WithCancel(context.WithoutCancel(ctx)) // outlasts the last request
	workers.Go(func() { s.deliver(delivering) })
	workers.Go(func() { s.expire(ctx) })
	workers.Go(func() {
		defer stop()
		if err = web.Serve(listener); errors.Is(err, http.ErrServerClosed) {
			err = nil
		}
	})
	s.waitUntilUnwanted(ctx, lock)

	stop()
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownWait)
	defer cancel()
	if web.Shutdown(deadline) != nil {
		_ = web.Close()
	}
	stopDelivering()
	workers.Wait()
	return err
}

// waitUntilUnwanted returns when ctx ends, or when this relay can no longer be reached or keep
// what it is sent. The next command or plugin then starts one that can.
func (s *server) waitUntilUnwanted(ctx context.Context, lock *daemon.Lock) {
	for lock.Wanted() && s.store.Intact() {
		select {
		case <-ctx.Done():
			return
		case <-s.store.Lost():
		case <-time.After(untilNext(daemon.CheckInterval)):
			s.store.Rest()
		}
	}
}

// expire deletes old messages until ctx ends.
func (s *server) expire(ctx context.Context) {
	for {
		cutoff := time.Now().Add(-retention)
		if err := errors.Join(s.store.Prune(cutoff), s.forgetSessions(cutoff)); err != nil {
			s.log.Error("expiring old messages", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(expiryInterval):
		}
	}
}

func (s *server) forgetSessions(before time.Time) error {
	if _, err := s.look(); err != nil {
		return err
	}
	return s.roster.forget(before)
}

// signal wakes everyone who waits for a change.
type signal struct {
	mu   sync.Mutex
	wake chan struct{}
}

// next is closed at the next change. Take it before looking at the state that may change.
func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wake == nil {
		s.wake = make(chan struct{})
	}
	return s.wake
}

func (s *signal) notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wake != nil {
		close(s.wake)
		s.wake = nil
	}
}

// Package threads finds Codex's sessions, which it calls threads, and wakes them through its daemon.
package threads

import (
	"context"
	"slices"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/internal/tool"
)

// patience is how long a caller waits for a survey, counted from the survey's start. After that
// it gets the last result, so a daemon that hangs neither holds up the relay nor ends its sessions.
const patience = 2 * time.Second

// watchers holds a *watcher for each folder, so that calls share one connection to its daemon.
var watchers sync.Map

// watcher runs one survey at a time.
type watcher struct {
	survey survey

	mu       sync.Mutex
	running  context.Context // done when the survey under way has ended or is overdue; nil with none
	sessions []tool.Session
}

// Sessions returns the sessions that use a Codex folder, oldest first.
func Sessions(folder string) []tool.Session {
	stored, _ := watchers.LoadOrStore(folder, &watcher{survey: survey{folder: folder}})
	w := stored.(*watcher)
	<-w.start()
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.sessions)
}

// start begins a survey unless one is under way, and returns what to wait for.
func (w *watcher) start() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running != nil {
		return w.running.Done()
	}
	running, finish := context.WithTimeout(context.Background(), patience)
	w.running = running
	go func() {
		defer finish()
		sessions := w.survey.run()
		w.mu.Lock()
		defer w.mu.Unlock()
		w.sessions = sessions
		w.running = nil
	}()
	return running.Done()
}

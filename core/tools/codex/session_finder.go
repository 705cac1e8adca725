package codex

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// startTimeout is how long a new thread may hold its lock before the daemon can describe it.
const startTimeout = 30 * time.Second

// OpenedFolder is under Codex's folder. A window writes a file there for each thread when it first opens it.
const OpenedFolder = "tui-thread-reference-capabilities"

// finder lists the sessions of one Codex folder, and caches what saves time in the next scan.
type finder struct {
	folder string

	mu        sync.Mutex
	locks     []lock
	daemon    *daemon
	threads   []thread
	listeners map[int]proc.Process // by port, as of the last time that a thread was opened
	starting  bool                 // a thread is too new to tell which window shows it
	sessions  []tool.Session
}

// scan brings f.sessions up to date. The caller holds f.mu.
func (f *finder) scan() {
	f.locks = readLocks(f.folder, f.locks)
	f.followDaemon()

	var inside, outside []lock // of threads that the daemon runs, and that other processes run
	for _, current := range f.locks {
		sameHolder := func(other lock) bool { return other.holder == current.holder }
		switch {
		case !current.isHeld() || current.thread == "":
		case f.daemon != nil && current.holder == f.daemon.process:
			inside = append(inside, current)
		case !slices.ContainsFunc(outside, sameHolder): // a process's later threads may be subagents
			outside = append(outside, current)
		}
	}
	sessions := f.readThreads(inside)
	sessions = append(sessions, f.inWindows(outside)...)
	sessions = append(sessions, f.awaitingDaemon(sessions)...)
	for _, held := range outside {
		sessions = append(sessions, f.withoutDaemon(held))
	}
	if f.daemon != nil {
		// The daemon descends from whichever terminal started it, and a command that it runs
		// must not be credited to a session above that.
		sessions = append(sessions, tool.Session{Process: f.daemon.process, Hidden: true})
	}
	slices.SortFunc(sessions, func(a, b tool.Session) int { return strings.Compare(a.ID, b.ID) })
	f.sessions = sessions
}

// followDaemon forgets a daemon that has exited, and looks for the next one once some thread runs.
func (f *finder) followDaemon() {
	if f.daemon != nil && !f.daemon.process.Alive() {
		f.daemon = nil
	}
	if f.daemon == nil && slices.ContainsFunc(f.locks, func(l lock) bool { return l.isHeld() && l.thread != "" }) {
		f.daemon = findDaemon(f.folder)
	}
}

// readThreads asks the daemon about its threads. It returns a session for each that the daemon
// has never described.
func (f *finder) readThreads(locks []lock) (undescribed []tool.Session) {
	earlier := f.threads
	f.threads = nil
	f.starting = false
	var err error
	for _, held := range locks {
		current := thread{id: held.thread, loaded: held.taken()}
		at := slices.IndexFunc(earlier, func(t thread) bool { return t.id == current.id && t.loaded.Equal(current.loaded) })
		if at >= 0 {
			current = earlier[at]
		}
		if err == nil || isRefusal(err) { // a daemon that hangs is asked only once
			err = f.describe(&current)
		}
		switch {
		case at >= 0 || err == nil && !current.isStarting(): // one that was described before still runs
			f.threads = append(f.threads, current)
		case time.Since(current.loaded) < startTimeout:
			f.starting = true
		default:
			undescribed = append(undescribed, f.unreachableSession(held.thread, held.holder, "", unanswered))
		}
	}
	return undescribed
}

// describe brings a thread up to date, or leaves it as it was.
func (f *finder) describe(t *thread) error {
	current, err := f.daemon.read(t.id)
	if err != nil {
		return err
	}
	t.description = current
	if !t.isConversation() || t.isStarting() {
		return nil
	}
	t.catchUp(t.Path, t.loaded)
	if file, err := os.Stat(filepath.Join(f.folder, OpenedFolder, t.id)); err == nil && !file.ModTime().Equal(t.opened) {
		t.opened = file.ModTime()
		f.listeners = nil
	}
	if t.port != 0 {
		return nil
	}
	if t.port, err = f.daemon.windowPort(t.id); t.port != 0 {
		f.listeners = nil
	}
	return err
}

// inWindows returns a session for each window that shows a thread, and for each thread that may
// be shown by some other program.
func (f *finder) inWindows(outside []lock) (sessions []tool.Session) {
	if f.daemon == nil {
		return nil
	}
	listening := f.daemon.openings.applyTo(f.threads)
	conversations := slices.DeleteFunc(slices.Clone(f.threads), func(t thread) bool { return !t.isConversation() })
	if len(conversations) == 0 {
		return nil
	}
	f.findListeners()
	for i := range conversations {
		conversations[i].loader = f.listeners[conversations[i].port]
	}
	windows := f.windows(conversations, outside)
	now := time.Now()
	arrange(windows, conversations, now)

	isListed := func(t thread) bool {
		return slices.ContainsFunc(sessions, func(session tool.Session) bool { return session.ID == t.id })
	}
	for _, w := range windows {
		// Two windows that show one thread are one session.
		if choices := w.mayShow(listening, now); len(choices) > 0 && !isListed(choices[0]) {
			sessions = append(sessions, f.sessionIn(w, choices))
		}
	}
	for _, t := range conversations {
		if t.port == 0 && !isListed(t) {
			sessions = append(sessions, f.unreachableSession(t.id, f.daemon.process, t.Folder, noWindow))
		}
	}
	return sessions
}

func (f *finder) findListeners() {
	if f.listeners != nil {
		return
	}
	f.listeners = map[int]proc.Process{}
	for port, pid := range listeners(f.daemon.process.PID) {
		if process, running := proc.Find(pid); running {
			f.listeners[port] = process
		}
	}
}

// windows returns the running processes that have loaded one of the threads, or that are a Codex
// of this folder which listens as a window does, oldest first.
func (f *finder) windows(threads []thread, outside []lock) (windows []*window) {
	for _, process := range f.listeners {
		w := &window{process: process}
		if at := slices.IndexFunc(f.locks, func(l lock) bool { return l.thread == "" && l.holder == process }); at >= 0 {
			w.started = f.locks[at].taken()
		}
		isLoader := slices.ContainsFunc(threads, func(t thread) bool { return t.loader == process })
		runsThreads := process == f.daemon.process || slices.ContainsFunc(outside, func(l lock) bool { return l.holder == process })
		if (isLoader || !w.started.IsZero() && !runsThreads) && process.Alive() {
			windows = append(windows, w)
		}
	}
	slices.SortFunc(windows, func(a, b *window) int { return a.process.Compare(b.process) })
	return slices.CompactFunc(windows, func(a, b *window) bool { return a.process == b.process })
}

// sessionIn describes a window. If the window may be showing any of several threads, the session
// keeps the thread that it had, which may have a reply to send.
func (f *finder) sessionIn(w *window, choices []thread) tool.Session {
	window := w.process
	shown := choices[max(0, slices.IndexFunc(choices, func(t thread) bool {
		return slices.ContainsFunc(f.sessions, func(last tool.Session) bool { return last.Window == window && last.ID == t.id })
	}))]
	session := tool.Session{
		ID: shown.id, Token: shown.id, Process: f.daemon.process, Window: window,
		Login: f.folder, Folder: shown.Folder, Status: shown.status(), Inbox: inbox{f, window}, Compacted: shown.compacted,
		Rights: f.rightsOf(w, shown), Finished: shown.follower.log.Finished(),
	}
	if !shown.isActive() {
		session.LastTurn = shown.lastTurn
		session.Turns = shown.turns
	}
	if len(choices) > 1 {
		session.Unreachable = undecided(choices)
	}
	return session
}

// awaitingDaemon returns the sessions whose window is open while their daemon has ended. A window
// joins the next daemon by itself.
func (f *finder) awaitingDaemon(found []tool.Session) (sessions []tool.Session) {
	for _, last := range f.sessions {
		isFound := slices.ContainsFunc(found, func(now tool.Session) bool { return now.Window == last.Window || now.ID == last.ID })
		if !isFound && last.Window.Alive() && !last.Process.Alive() {
			last.Status = api.StatusIdle
			sessions = append(sessions, last)
		}
	}
	return sessions
}

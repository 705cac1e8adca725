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

// startUp is how long a new thread may hold its lock before the daemon can describe it.
const startUp = 30 * time.Second

// OpenedFolder is under Codex's folder. A window writes a file there for each thread when it first opens it.
const OpenedFolder = "tui-thread-reference-capabilities"

// survey lists a folder's sessions, and remembers what saves time in the next run.
type survey struct {
	folder string

	mu        sync.Mutex
	locks     []lock
	daemon    *daemon
	threads   []thread
	listeners map[int]proc.Process // by port, as of the last time that a thread was opened
	starting  bool                 // a thread is too new to say whose it is
	sessions  []tool.Session
}

func (s *survey) run() {
	s.locks = readLocks(s.folder, s.locks)
	s.followDaemon()

	var inside, outside []lock
	for _, current := range s.locks {
		sameHolder := func(other lock) bool { return other.holder == current.holder }
		switch {
		case !current.isHeld() || current.thread == "":
		case s.daemon != nil && current.holder == s.daemon.process:
			inside = append(inside, current)
		case !slices.ContainsFunc(outside, sameHolder): // a process's later threads may be subagents
			outside = append(outside, current)
		}
	}
	sessions := s.readThreads(inside)
	sessions = append(sessions, s.inWindows(outside)...)
	sessions = append(sessions, s.awaitingDaemon(sessions)...)
	for _, held := range outside {
		sessions = append(sessions, s.withoutDaemon(held))
	}
	if s.daemon != nil {
		// The daemon descends from whichever terminal started it, and a command that it runs
		// must not be credited to a session above that.
		sessions = append(sessions, tool.Session{Process: s.daemon.process, Hidden: true})
	}
	slices.SortFunc(sessions, func(a, b tool.Session) int { return strings.Compare(a.ID, b.ID) })
	s.sessions = sessions
}

// followDaemon leaves the socket alone until some thread runs.
func (s *survey) followDaemon() {
	if s.daemon != nil && !s.daemon.process.Alive() {
		s.daemon = nil
	}
	if s.daemon == nil && slices.ContainsFunc(s.locks, func(l lock) bool { return l.isHeld() && l.thread != "" }) {
		s.daemon = findDaemon(s.folder)
	}
}

// readThreads asks the daemon about its threads. It returns a session for each that the daemon
// has never described.
func (s *survey) readThreads(locks []lock) (undescribed []tool.Session) {
	earlier := s.threads
	s.threads = nil
	s.starting = false
	var err error
	for _, held := range locks {
		current := thread{id: held.thread, loaded: held.taken()}
		at := slices.IndexFunc(earlier, func(t thread) bool { return t.id == current.id && t.loaded.Equal(current.loaded) })
		if at >= 0 {
			current = earlier[at]
		}
		if err == nil || isRefusal(err) { // a daemon that hangs is asked only once
			err = s.describe(&current)
		}
		switch {
		case at >= 0 || err == nil && !current.isStarting(): // one that was described before still runs
			s.threads = append(s.threads, current)
		case time.Since(current.loaded) < startUp:
			s.starting = true
		default:
			undescribed = append(undescribed, s.outOfReach(held.thread, held.holder, "", unanswered))
		}
	}
	return undescribed
}

// describe brings a thread up to date, or leaves it as it was.
func (s *survey) describe(t *thread) error {
	current, err := s.daemon.read(t.id)
	if err != nil {
		return err
	}
	t.description = current
	if !t.isConversation() || t.isStarting() {
		return nil
	}
	t.catchUp(t.Path, t.loaded)
	if file, err := os.Stat(filepath.Join(s.folder, OpenedFolder, t.id)); err == nil && !file.ModTime().Equal(t.opened) {
		t.opened = file.ModTime()
		s.listeners = nil
	}
	if t.port != 0 {
		return nil
	}
	if t.port, err = s.daemon.windowPort(t.id); t.port != 0 {
		s.listeners = nil
	}
	return err
}

// inWindows returns a session for each window that shows a thread, and for each thread that may
// be shown by some other program.
func (s *survey) inWindows(outside []lock) (sessions []tool.Session) {
	if s.daemon == nil {
		return nil
	}
	listening := s.daemon.openings.moveTo(s.threads)
	conversations := slices.DeleteFunc(slices.Clone(s.threads), func(t thread) bool { return !t.isConversation() })
	if len(conversations) == 0 {
		return nil
	}
	s.findListeners()
	for i := range conversations {
		conversations[i].loader = s.listeners[conversations[i].port]
	}
	windows := s.windows(conversations, outside)
	now := time.Now()
	arrange(windows, conversations, now)

	isListed := func(t thread) bool {
		return slices.ContainsFunc(sessions, func(session tool.Session) bool { return session.ID == t.id })
	}
	for _, w := range windows {
		// Two windows that show one thread are one session.
		if choices := w.mayShow(listening, now); len(choices) > 0 && !isListed(choices[0]) {
			sessions = append(sessions, s.sessionIn(w, choices))
		}
	}
	for _, t := range conversations {
		if t.port == 0 && !isListed(t) {
			sessions = append(sessions, s.outOfReach(t.id, s.daemon.process, t.Folder, noWindow))
		}
	}
	return sessions
}

func (s *survey) findListeners() {
	if s.listeners != nil {
		return
	}
	s.listeners = map[int]proc.Process{}
	for port, pid := range listeners(s.daemon.process.PID) {
		if process, running := proc.Find(pid); running {
			s.listeners[port] = process
		}
	}
}

// windows returns the running processes that have loaded one of the threads, or that are a Codex
// of this folder which listens as a window does, oldest first.
func (s *survey) windows(threads []thread, outside []lock) (windows []*window) {
	for _, process := range s.listeners {
		w := &window{process: process}
		if at := slices.IndexFunc(s.locks, func(l lock) bool { return l.thread == "" && l.holder == process }); at >= 0 {
			w.started = s.locks[at].taken()
		}
		isLoader := slices.ContainsFunc(threads, func(t thread) bool { return t.loader == process })
		runsThreads := process == s.daemon.process || slices.ContainsFunc(outside, func(l lock) bool { return l.holder == process })
		if (isLoader || !w.started.IsZero() && !runsThreads) && process.Alive() {
			windows = append(windows, w)
		}
	}
	slices.SortFunc(windows, func(a, b *window) int { return a.process.Compare(b.process) })
	return slices.CompactFunc(windows, func(a, b *window) bool { return a.process == b.process })
}

// sessionIn describes a window. While there is more than one choice it stays with the thread that
// it had, which may have a reply to send.
func (s *survey) sessionIn(w *window, choices []thread) tool.Session {
	window := w.process
	shown := choices[max(0, slices.IndexFunc(choices, func(t thread) bool {
		return slices.ContainsFunc(s.sessions, func(last tool.Session) bool { return last.Window == window && last.ID == t.id })
	}))]
	session := tool.Session{
		ID: shown.id, Token: shown.id, Process: s.daemon.process, Window: window,
		Login: s.folder, Folder: shown.Folder, Status: shown.status(), Inbox: inbox{s, window}, Compacted: shown.compacted,
		Rights: s.rightsOf(w, shown),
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

// rightsOf has only a forecast for a thread that has had no prompt, since /permissions leaves no
// sign there. Its first turn records the truth before any command runs.
func (s *survey) rightsOf(w *window, shown thread) api.Rights {
	if shown.permissions != nil {
		return shown.recordedRights()
	}
	// A new thread takes over the permissions of the one that the window has left.
	if left := slices.DeleteFunc(slices.Clone(w.views), func(v view) bool { return v.permissions == nil }); len(left) > 0 {
		return lastUsed(left).permissions.rights()
	}
	for _, last := range s.sessions {
		if last.Window == w.process && last.Rights != api.UnknownRights {
			return last.Rights
		}
	}
	return s.daemon.startingRights(shown.Folder, w.process.Arguments())
}

// awaitingDaemon returns the sessions whose window is open while their daemon has ended. A window
// joins the next daemon by itself.
func (s *survey) awaitingDaemon(found []tool.Session) (sessions []tool.Session) {
	for _, last := range s.sessions {
		isFound := slices.ContainsFunc(found, func(now tool.Session) bool { return now.Window == last.Window || now.ID == last.ID })
		if !isFound && last.Window.Alive() && !last.Process.Alive() {
			last.Status = api.StatusIdle
			sessions = append(sessions, last)
		}
	}
	return sessions
}

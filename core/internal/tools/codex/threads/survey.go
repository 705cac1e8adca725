package threads

import (
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/internal/tool"
)

// startUp is how long a new thread may hold its lock before the daemon can describe it.
const startUp = 30 * time.Second

// survey lists a folder's sessions, and remembers what saves time in the next run.
type survey struct {
	folder string
	locks  []lock
	daemon *daemon
	last   []tool.Session
}

func (s *survey) run() []tool.Session {
	s.locks = readLocks(s.folder, s.locks)
	s.followDaemon()

	var inside, outside []lock
	for _, current := range s.locks {
		sameHolder := func(other lock) bool { return other.holder == current.holder }
		switch {
		case !current.isHeld():
		case s.daemon != nil && current.holder == s.daemon.process:
			inside = append(inside, current)
		case !slices.ContainsFunc(outside, sameHolder): // a process's later threads may be subagents
			outside = append(outside, current)
		}
	}
	sessions := s.inDaemon(inside)
	for _, held := range outside {
		sessions = append(sessions, s.withoutDaemon(held))
	}
	slices.SortFunc(sessions, func(a, b tool.Session) int { return strings.Compare(a.ID, b.ID) })
	s.last = sessions
	return sessions
}

// followDaemon leaves the socket alone until some thread runs.
func (s *survey) followDaemon() {
	if s.daemon != nil && !s.daemon.process.Alive() {
		s.daemon = nil
	}
	if s.daemon == nil && slices.ContainsFunc(s.locks, lock.isHeld) {
		s.daemon = findDaemon(s.folder)
	}
}

func (s *survey) sessionOf(held lock) tool.Session {
	return tool.Session{ID: held.thread, Token: held.thread, Process: held.holder, Login: s.folder}
}

// earlier returns what the last run made of a thread.
func (s *survey) earlier(held lock) (tool.Session, bool) {
	for _, session := range s.last {
		if session.ID == held.thread && session.Process == held.holder {
			return session, true
		}
	}
	return tool.Session{}, false
}

// inDaemon asks the daemon about its threads.
func (s *survey) inDaemon(locks []lock) []tool.Session {
	if len(locks) == 0 && s.daemon != nil {
		// The daemon descends from whichever terminal started it, and a command that it runs
		// must not be credited to a session above that.
		return []tool.Session{{Process: s.daemon.process, Hidden: true}}
	}
	var sessions []tool.Session
	var err error
	for _, held := range locks {
		var found thread
		if err == nil || isRefusal(err) { // a daemon that hangs is asked only once
			found, err = s.daemon.read(held.thread)
		}
		if err != nil {
			sessions = append(sessions, s.unanswered(held))
			continue
		}
		session := s.sessionOf(held)
		session.Hidden = !found.isSession()
		session.Folder = found.Folder
		session.Status = found.status()
		session.Inbox = inbox{s.daemon, held.thread}
		sessions = append(sessions, session)
	}
	return sessions
}

// unanswered describes a thread that the daemon has said nothing of in this run. One that it
// described before stays as it was, since its lock shows that it still runs.
func (s *survey) unanswered(held lock) tool.Session {
	if session, known := s.earlier(held); known && session.Inbox != nil {
		return session
	}
	session := s.sessionOf(held)
	session.Hidden = time.Since(held.file.ModTime()) < startUp
	session.Unreachable = tool.Obstacle{
		Refuses: true,
		Cause:   "Codex's daemon does not answer for it as this relay expects",
		Fix:     "Run `codex app-server daemon restart`. If that does not help, update Codex and relay.",
	}
	return session
}

// withoutDaemon describes a thread that another process than the daemon runs.
func (s *survey) withoutDaemon(held lock) tool.Session {
	if session, known := s.earlier(held); known {
		return session
	}
	arguments, folder := describe(held.holder.PID)
	session := s.sessionOf(held)
	session.Folder = folder
	session.Hidden = slices.ContainsFunc(arguments, runsOnce)
	session.Unreachable = tool.Obstacle{
		Refuses: true,
		Cause:   "it was started without Codex's daemon",
		Fix:     "Quit it and run `codex resume`, without --no-daemon, -c or -p.",
	}
	return session
}

// runsOnce reports whether an argument is one of the subcommands that have no person at them.
func runsOnce(argument string) bool {
	return argument == "exec" || argument == "e" || argument == "review"
}

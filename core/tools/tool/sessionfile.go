package tool

import (
	"cmp"
	"net"
	"path/filepath"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/proc"
)

// This file serves the tools whose sessions each keep a file in <login>/sessions, and
// take messages on a Unix socket that it names.

// SocketInboxLimits leave a margin: these tools silently drop what comes faster than a burst of 30 and then
// one every 2 s, or overfills a queue of 50. That was measured, and is not documented.
var SocketInboxLimits = Limits{Burst: 28, Interval: 2100 * time.Millisecond, Backlog: 45}

// SessionFolder is where a login's sessions keep their files. It is absent until a first session.
func SessionFolder(login string) string { return filepath.Join(login, "sessions") }

// SessionFolders returns what a SessionFileKeeper does.
func SessionFolders(logins []string) map[string]string {
	folders := map[string]string{}
	for _, login := range logins {
		folders[login] = SessionFolder(login)
	}
	return folders
}

// IsCopiedSessionFile reports whether a file came with a copy of a home: its process keeps another, in the login
// that a variable named at its start, or else in the usual one. After a move there is no other.
func IsCopiedSessionFile(path string, process proc.Process, variable, usualLogin string) bool {
	launch := process.Launch()
	folder := SessionFolder(cmp.Or(launch.Getenv(variable), filepath.Join(launch.Getenv("HOME"), usualLogin)))
	return filepath.IsAbs(folder) && disk.Exists(filepath.Join(folder, filepath.Base(path))) && !disk.SameFile(folder, filepath.Dir(path))
}

// OldestFirst returns one session for each process. Logins may share a folder through a link, and
// a process that serves an editor has several files.
func OldestFirst(sessions []Session) []Session {
	slices.SortStableFunc(sessions, func(a, b Session) int { return a.Process.Compare(b.Process) })
	return slices.CompactFunc(sessions, func(a, b Session) bool { return a.Process == b.Process })
}

// DialInbox connects to a session's inbox, for no longer than patience.
func DialInbox(socket string, patience time.Duration) (*net.UnixConn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err == nil {
		_ = conn.SetDeadline(time.Now().Add(patience)) // it fails only once closed
	}
	return conn, err
}

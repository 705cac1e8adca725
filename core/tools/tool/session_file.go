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

// SessionFileKeeper is a Finder whose sessions each keep a file. The relay scans again as soon as such
// a file appears or goes. If a session's file cannot be read, the relay assumes that the session runs
// for as long as its process does.
//
// Claude Code and Qwen Code keep these files in <login>/sessions, and each file names the Unix socket
// on which its session takes messages. The helpers that follow are for that arrangement.
type SessionFileKeeper interface {
	// SessionFolders returns the folder that holds those files, by login. It may depend on the record alone.
	SessionFolders(Env) map[string]string
}

// SocketInboxLimits leave a margin: these tools silently drop what comes faster than a burst of 30 and then
// one every 2 s, or overfills a queue of 50. That was measured, and is not documented.
var SocketInboxLimits = Limits{Burst: 28, Interval: 2100 * time.Millisecond, Backlog: 45}

// SessionFolder is where a login's sessions keep their files. It is absent until a first session.
func SessionFolder(login string) string { return filepath.Join(login, "sessions") }

// SessionFolders returns each login's SessionFolder, by login.
func SessionFolders(logins []string) map[string]string {
	folders := map[string]string{}
	for _, login := range logins {
		folders[login] = SessionFolder(login)
	}
	return folders
}

// IsCopiedSessionFile reports whether a session file is only a copy, made when a home was copied. It
// is a copy if its process has a file of the same name in another folder: the login that the process
// was started with, which is in an environment variable or else is usualLogin under its home. If the
// home was moved and not copied, there is no such other file.
func IsCopiedSessionFile(path string, process proc.Process, variable, usualLogin string) bool {
	launch := process.Launch()
	folder := SessionFolder(cmp.Or(launch.Getenv(variable), filepath.Join(launch.Getenv("HOME"), usualLogin)))
	return filepath.IsAbs(folder) && disk.Exists(filepath.Join(folder, filepath.Base(path))) && !disk.SameFile(folder, filepath.Dir(path))
}

// OldestFirst sorts sessions by age, and keeps one for each process. There can be duplicates, since
// logins may share a folder through a symlink, and a process that serves an editor has several files.
func OldestFirst(sessions []Session) []Session {
	slices.SortStableFunc(sessions, func(a, b Session) int { return a.Process.Compare(b.Process) })
	return slices.CompactFunc(sessions, func(a, b Session) bool { return a.Process == b.Process })
}

// DialInbox connects to a session's inbox socket. Reads and writes fail once the timeout has passed.
func DialInbox(socket string, timeout time.Duration) (*net.UnixConn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err == nil {
		_ = conn.SetDeadline(time.Now().Add(timeout)) // it fails only once closed
	}
	return conn, err
}

// Package inbox finds running Claude Code sessions and writes to their inboxes.
package inbox

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/relay/peer"
)

const (
	maxRecord = 1 << 20

	// A running session rewrites its record at each change of status, and may be caught half way.
	rereads     = 5
	rereadAfter = 2 * time.Millisecond
)

// Session is what a running Claude Code says of itself in <login>/sessions/<pid>.json.
type Session struct {
	Process peer.Process `json:"-"`
	Login   string       `json:"-"`

	ID         string `json:"sessionId"`
	Folder     string `json:"cwd"`
	Entrypoint string `json:"entrypoint"`
	Protocol   int    `json:"peerProtocol"`
	Socket     string `json:"messagingSocketPath"`
	Status     string `json:"status"`
	ProcStart  string `json:"procStart"`
}

// Interactive reports whether a person started the session at a terminal, unlike `claude -p`.
func (s Session) Interactive() bool { return s.Entrypoint == "cli" }

// Sessions returns the running sessions of some logins, oldest first. A killed session leaves
// its record behind, so each is checked against the kernel.
func Sessions(logins []string) []Session {
	var running []Session
	for _, login := range logins {
		for _, path := range disk.List(filepath.Join(login, "sessions")) { // absent until a first session
			name, isRecord := strings.CutSuffix(filepath.Base(path), ".json")
			pid, err := strconv.Atoi(name)
			if !isRecord || err != nil {
				continue
			}
			if session, ok := read(path, pid); ok {
				session.Login = login
				running = append(running, session)
			}
		}
	}
	slices.SortStableFunc(running, func(a, b Session) int {
		return cmp.Or(cmp.Compare(a.Process.Start, b.Process.Start), cmp.Compare(a.Process.PID, b.Process.PID))
	})
	// Logins may share one folder through a link.
	return slices.CompactFunc(running, func(a, b Session) bool { return a.Process == b.Process })
}

func read(path string, pid int) (Session, bool) {
	process, running := peer.Find(pid)
	for try := 0; running && try < rereads; try++ {
		info, statErr := os.Stat(path)
		data, err := disk.ReadFile(path, maxRecord)
		if statErr != nil || err != nil {
			break
		}
		if json.Valid(data) {
			session := Session{Process: process}
			err := json.Unmarshal(data, &session)
			return session, err == nil && process.Wrote(session.ProcStart, info.ModTime())
		}
		time.Sleep(rereadAfter)
	}
	return Session{}, false
}

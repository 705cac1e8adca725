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
	"agentrelay.invalid/relay/core/internal/tool"
)

const (
	maxRecord = 1 << 20

	// A running session rewrites its record at each change of status, and may be caught half way.
	rereads     = 5
	rereadAfter = 2 * time.Millisecond
)

// session is what a running Claude Code says of itself in <login>/sessions/<pid>.json.
type session struct {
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

func (s session) describe() tool.Session {
	return tool.Session{
		ID: s.ID, Process: s.Process, Folder: s.Folder, Login: s.Login, Status: s.Status, Inbox: s,
		Hidden: s.Entrypoint != "cli", // such as `claude -p`
	}
}

// Sessions returns the running sessions of some logins, oldest first. A killed session leaves
// its record behind, so each is checked against the kernel.
func Sessions(logins []string) []tool.Session {
	var running []tool.Session
	for _, login := range logins {
		for _, path := range disk.List(filepath.Join(login, "sessions")) { // absent until a first session
			name, isRecord := strings.CutSuffix(filepath.Base(path), ".json")
			pid, err := strconv.Atoi(name)
			if !isRecord || err != nil {
				continue
			}
			if found, ok := read(path, pid); ok {
				found.Login = login
				running = append(running, found.describe())
			}
		}
	}
	slices.SortStableFunc(running, func(a, b tool.Session) int {
		return cmp.Or(cmp.Compare(a.Process.Start, b.Process.Start), cmp.Compare(a.Process.PID, b.Process.PID))
	})
	// Logins may share one folder through a link.
	return slices.CompactFunc(running, func(a, b tool.Session) bool { return a.Process == b.Process })
}

func read(path string, pid int) (session, bool) {
	process, running := peer.Find(pid)
	for try := 0; running && try < rereads; try++ {
		info, statErr := os.Stat(path)
		data, err := disk.ReadFile(path, maxRecord)
		if statErr != nil || err != nil {
			break
		}
		if json.Valid(data) {
			found := session{Process: process}
			err := json.Unmarshal(data, &found)
			return found, err == nil && process.Wrote(found.ProcStart, info.ModTime())
		}
		time.Sleep(rereadAfter)
	}
	return session{}, false
}

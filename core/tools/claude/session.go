package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// This file finds running Claude Code sessions and writes to their inboxes.

const (
	maxRecord = 1 << 20

	// A running session rewrites its record at each change of status, and may be caught half way.
	rereads     = 5
	rereadAfter = 2 * time.Millisecond
)

// session is what a running Claude Code says of itself in <login>/sessions/<pid>.json.
type session struct {
	Process proc.Process `json:"-"`
	Login   string       `json:"-"`
	Path    string       `json:"-"` // of the record
	Written time.Time    `json:"-"`
	Foreign bool         `json:"-"`

	settings sessionSettings
	speller  grant.Speller
	bypasses bool // by the same sign as gave its rights

	ID         string `json:"sessionId"`
	Folder     string `json:"cwd"`
	Entrypoint string `json:"entrypoint"`
	Version    string `json:"version"`
	Protocol   int    `json:"peerProtocol"`
	Socket     string `json:"messagingSocketPath"`
	Status     string `json:"status"`
	StatusAt   int64  `json:"statusUpdatedAt"` // in milliseconds
	ProcStart  string `json:"procStart"`
	PIDDomain  string `json:"pidDomain"`
	StartedAt  int64  `json:"startedAt"` // in milliseconds
	Name       string `json:"name"`
	NameSource string `json:"nameSource"`
	Pane       string `json:"tmux"`
	Spare      bool   `json:"spare"`       // a worker that is kept warm, and that nobody sees
	Job        string `json:"jobId"`       // of a session in the background
	ParkedJob  string `json:"parkedJobId"` // set in the shell that such a session leaves behind
}

// interactive are the entrypoints that a person sits at, unlike that of `claude -p`.
var interactive = []string{"cli", "claude-vscode", "claude-desktop", "claude-desktop-3p"}

// describe takes the shells of the sessions that went to the background, by job.
func (s session) describe(h host.Host, parked map[string]session) tool.Session {
	described := tool.Session{
		ID: s.ID, Process: s.Process, Folder: s.Folder, Login: s.Login, Status: api.Status(s.Status), Pane: s.Pane, Name: s.givenName(),
		Hidden:  !slices.Contains(interactive, s.Entrypoint) || s.Spare || s.ParkedJob != "",
		Foreign: s.Foreign, Unreachable: s.unreachable(), Continues: s.movedFrom(),
	}
	if s.Status == "shell" { // only a background command runs
		described.Status = api.StatusIdle
	}
	if described.Status == api.StatusWaiting && s.StatusAt > 0 {
		described.WaitingSince = time.UnixMilli(s.StatusAt)
	}
	if !described.Hidden && !s.Foreign {
		s.settings = s.readSettings(h)
		seen := s.follow()
		mode := s.latestMode(seen)
		described.Rights, s.bypasses = s.settings.Rights(mode), s.settings.Bypasses(mode)
		if described.Status == api.StatusIdle {
			described.LastTurn, described.Turns = s.lastTurn(seen), seen.turns
		}
	}
	if shell, moved := parked[s.Job]; moved {
		described.Continues = shell.ID
		described.Name = cmp.Or(described.Name, shell.givenName())
		described.Pane = cmp.Or(s.Pane, shell.Pane)
	}
	if described.Unreachable.Cause == "" {
		described.Inbox = s
	}
	return described
}

func (s session) readSettings(h host.Host) sessionSettings {
	h.WorkDir = s.Folder
	return readSessionSettings(h, s.Login, s.Process.Arguments())
}

// movedFrom returns the id that a session had before it went to the background, or "". Only its
// job remembers that after /background, which leaves no shell behind.
func (s session) movedFrom() string {
	if !filepath.IsLocal(s.Job) {
		return ""
	}
	var job struct {
		MovedFrom string `json:"movedFromSessionId"`
	}
	data, _ := disk.ReadFile(filepath.Join(s.Login, "jobs", s.Job, "state.json"), maxRecord)
	_ = json.Unmarshal(data, &job) // absent or half written: the next scan reads it again
	return job.MovedFrom
}

// givenName returns "" unless the person named the session. One in the background records no
// source, and goes by its job's id until it has a name.
func (s session) givenName() string {
	if s.NameSource == "user" || s.NameSource == "" && s.Job != "" && s.Name != s.Job {
		return s.Name
	}
	return ""
}

var _ tool.Lead = session{}

// Leads implements tool.Lead. A teammate in a pane of its own keeps no record.
func (s session) Leads(arguments []string) bool {
	const flag = "--parent-session-id"
	for i, argument := range arguments {
		if argument == flag && i+1 < len(arguments) {
			return arguments[i+1] == s.ID
		}
		if id, joined := strings.CutPrefix(argument, flag+"="); joined {
			return id == s.ID
		}
	}
	return false
}

// findSessions returns the running sessions of some logins, oldest first. A killed session leaves
// its record behind, so each is checked against the kernel.
func findSessions(h host.Host, speller grant.Speller, logins []string) []tool.Session {
	records := liveRecords(logins)
	forgetEnded(records)
	parked := map[string]session{}
	for _, record := range records {
		if record.ParkedJob != "" {
			parked[record.ParkedJob] = record
		}
	}
	var running []tool.Session
	for _, record := range records {
		record.speller = speller
		running = append(running, record.describe(h, parked))
	}
	return tool.OldestFirst(running)
}

func liveRecords(logins []string) (records []session) {
	for _, login := range logins {
		for _, path := range disk.List(tool.SessionFolder(login)) {
			name, isRecord := strings.CutSuffix(filepath.Base(path), ".json")
			pid, err := strconv.Atoi(name)
			if !isRecord || err != nil {
				continue
			}
			if found, ok := find(path, pid); ok {
				found.Login = login
				records = append(records, found)
			}
		}
	}
	return records
}

// find returns the session that a record describes, unless it has ended.
func find(path string, pid int) (session, bool) {
	process, running := proc.Find(pid)
	found, ok := read(path)
	for try := 0; !ok && running && try < rereads; try++ {
		time.Sleep(rereadAfter)
		found, ok = read(path)
	}
	switch {
	case !ok:
		return session{}, false
	case isForeign(found.PIDDomain):
		start, _ := strconv.ParseUint(found.ProcStart, 10, 64) // it only tells records apart
		found.Process = proc.Process{PID: pid, Start: start}
		found.Foreign = true
		return found, found.showsSignsOfLife()
	}
	found.Process = process
	return found, running && process.Wrote(found.ProcStart, found.Written) && !tool.IsCopiedSessionFile(path, process, "CLAUDE_CONFIG_DIR", ".claude")
}

func read(path string) (session, bool) {
	info, statErr := os.Stat(path)
	data, err := disk.ReadFile(path, maxRecord)
	if statErr != nil || err != nil {
		return session{}, false
	}
	found := session{Path: path, Written: info.ModTime()}
	err = json.Unmarshal(data, &found)
	return found, err == nil
}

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

const (
	maxSessionFile = 1 << 20

	// A running session rewrites its session file at each change of status, so a read can meet half a file.
	rereads     = 5
	rereadAfter = 2 * time.Millisecond
)

// session is a running Claude Code, as its session file <login>/sessions/<pid>.json describes it.
// It is also the session's tool.Inbox. Start at findSessions.
type session struct {
	Process proc.Process `json:"-"`
	Login   string       `json:"-"`
	Path    string       `json:"-"` // of the session file
	Written time.Time    `json:"-"` // when the session file last changed
	Foreign bool         `json:"-"` // see isForeign

	settings sessionSettings
	speller  grant.Speller
	bypasses bool // it skips its prompts, judged from the same mode as its rights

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

// interactiveEntrypoints are those that a person types in, unlike that of `claude -p`.
var interactiveEntrypoints = []string{"cli", "claude-vscode", "claude-desktop", "claude-desktop-3p"}

// describe returns the session as the relay lists it. A session that goes to the background can
// leave a hidden one, its shell, at the terminal. parked holds those shells, by job id.
func (s session) describe(h host.Host, parked map[string]session) tool.Session {
	described := tool.Session{
		ID: s.ID, Process: s.Process, Folder: s.Folder, Login: s.Login, Status: api.Status(s.Status), Pane: s.Pane, Name: s.givenName(),
		Hidden:  !slices.Contains(interactiveEntrypoints, s.Entrypoint) || s.Spare || s.ParkedJob != "",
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
		seen := s.readTranscript()
		mode := s.latestMode(seen)
		described.Rights, s.bypasses = s.settings.rights(mode), s.settings.bypasses(mode)
		described.Finished = s.finishedTurns(described.Status)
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

// movedFrom returns the id that a session had before it went to the background, or "". /background
// leaves no shell behind, so only the job's state file remembers that id.
func (s session) movedFrom() string {
	if !filepath.IsLocal(s.Job) {
		return ""
	}
	var job struct {
		MovedFrom string `json:"movedFromSessionId"`
	}
	data, _ := disk.ReadFile(filepath.Join(s.Login, "jobs", s.Job, "state.json"), maxSessionFile)
	_ = json.Unmarshal(data, &job) // absent or half written: the next scan reads it again
	return job.MovedFrom
}

// givenName returns "" unless the person named the session. A session in the background has
// no nameSource, and its name is its job's id until the person gives it another.
func (s session) givenName() string {
	if s.NameSource == "user" || s.NameSource == "" && s.Job != "" && s.Name != s.Job {
		return s.Name
	}
	return ""
}

var _ tool.TeamLead = session{}

// Leads implements tool.TeamLead. A teammate in a pane of its own writes no session file, so only its
// command line says which session started it.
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
// its session file behind, so each file is checked against the running processes.
func findSessions(h host.Host, speller grant.Speller, logins []string) []tool.Session {
	sessions := liveSessions(logins)
	forgetEnded(sessions)
	parked := map[string]session{}
	for _, s := range sessions {
		if s.ParkedJob != "" {
			parked[s.ParkedJob] = s
		}
	}
	var running []tool.Session
	for _, s := range sessions {
		s.speller = speller
		running = append(running, s.describe(h, parked))
	}
	return tool.OldestFirst(running)
}

func liveSessions(logins []string) (sessions []session) {
	for _, login := range logins {
		for _, path := range disk.List(tool.SessionFolder(login)) {
			name, isJSON := strings.CutSuffix(filepath.Base(path), ".json")
			pid, err := strconv.Atoi(name)
			if !isJSON || err != nil {
				continue
			}
			if found, ok := liveSession(path, pid); ok {
				found.Login = login
				sessions = append(sessions, found)
			}
		}
	}
	return sessions
}

// liveSession returns the session that a session file describes, unless that session has ended.
func liveSession(path string, pid int) (session, bool) {
	process, running := proc.Find(pid)
	found, ok := readSessionFile(path)
	for try := 0; !ok && running && try < rereads; try++ {
		time.Sleep(rereadAfter)
		found, ok = readSessionFile(path)
	}
	switch {
	case !ok:
		return session{}, false
	case isForeign(found.PIDDomain):
		start, _ := strconv.ParseUint(found.ProcStart, 10, 64) // it only tells session files apart
		found.Process = proc.Process{PID: pid, Start: start}
		found.Foreign = true
		return found, found.showsSignsOfLife()
	}
	found.Process = process
	return found, running && process.Wrote(found.ProcStart, found.Written) && !tool.IsCopiedSessionFile(path, process, "CLAUDE_CONFIG_DIR", ".claude")
}

func readSessionFile(path string) (session, bool) {
	info, statErr := os.Stat(path)
	data, err := disk.ReadFile(path, maxSessionFile)
	if statErr != nil || err != nil {
		return session{}, false
	}
	found := session{Path: path, Written: info.ModTime()}
	err = json.Unmarshal(data, &found)
	return found, err == nil
}

// Sessions implements tool.Finder.
func (Tool) Sessions(env tool.Env) []tool.Session {
	return findSessions(env.Host, spellerFor(env.Host, env.Recorded), tool.StateOf[state](env.State).Logins)
}

// SessionFolders implements tool.SessionFileKeeper.
func (Tool) SessionFolders(env tool.Env) map[string]string {
	return tool.SessionFolders(tool.StateOf[state](env.State).Logins)
}

package qwen

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	// firstHookTimeout is how long a new session may take to run its first hook.
	firstHookTimeout = 30 * time.Second
	writeTimeout     = time.Second
)

// senderName is how Qwen Code names relay to the person and the model.
const senderName = "Agent Relay"

// session is what a running Qwen Code says of itself in <folder>/sessions/<pid>.json.
type session struct {
	PID       int    `json:"pid"`
	ProcStart string `json:"procStart"` // on Linux, the boot's id, a colon and the kernel's figure
	ID        string `json:"sessionId"`
	Dir       string `json:"cwd"`
	Kind      string `json:"kind"`
	StartedAt int64  `json:"startedAt"` // in milliseconds
	Socket    string `json:"ipcPath"`

	path, folder string
	process      proc.Process
	relayFolder  host.Folder // which holds its note
}

var _ tool.InboxChecker = session{}

// SessionFolders implements tool.SessionFileKeeper.
func (Tool) SessionFolders(env tool.Env) map[string]string {
	return tool.SessionFolders(kit.Folders(env))
}

// Sessions implements tool.Finder.
func (Tool) Sessions(env tool.Env) (sessions []tool.Session) {
	for _, folder := range kit.Folders(env) {
		for _, path := range disk.List(tool.SessionFolder(folder)) {
			if found, running := readSession(folder, path); running {
				found.relayFolder = env.Folder
				sessions = append(sessions, found.describe())
			}
		}
	}
	return tool.OldestFirst(sessions)
}

// readSession checks a session file against the kernel, since a killed session leaves its file behind.
func readSession(folder, path string) (s session, running bool) {
	s = session{path: path, folder: folder}
	data, err := disk.ReadFile(path, maxFileSize)
	if err != nil || filepath.Ext(path) != ".json" || json.Unmarshal(data, &s) != nil {
		return s, false
	}
	s.process, running = proc.Find(s.PID)
	_, start, _ := strings.Cut(s.ProcStart, ":")
	return s, running && s.process.Wrote(start, s.started()) && !tool.IsCopiedSessionFile(path, s.process, "QWEN_HOME", ".qwen")
}

func (s session) started() time.Time { return time.UnixMilli(s.StartedAt) }

// note returns the zero note until a hook of this session has run.
func (s session) note() note {
	if n := readNote(notePath(s.relayFolder, s.Socket)); s.Socket != "" && !n.Written.Before(s.started()) {
		return n
	}
	return note{}
}

func (s session) describe() tool.Session {
	n := s.note()
	described := tool.Session{
		ID: s.ID, Process: s.process, Folder: s.Dir, Login: s.folder, Status: n.status(time.Now()), LastTurn: n.LastTurn, Rights: n.Rights,
		Pane: s.process.Launch().Getenv("TMUX_PANE"), Hidden: cmp.Or(s.Kind, "tui") != "tui", Inbox: s, Finished: n.Turns.finished(time.Now()),
	}
	if time.Since(s.started()) > firstHookTimeout {
		described.Unreachable = s.Check()
	}
	return described
}

// Check implements tool.InboxChecker.
func (s session) Check() tool.Obstacle {
	if _, err := os.Stat(s.Socket); err != nil {
		return tool.Obstacle{Refuses: true, Cause: "it has no inbox", Hint: "Check agents.crossSessionMessaging in its settings, then restart the session."}
	}
	if s.note().Token == "" {
		return tool.Obstacle{
			Refuses: true, Cause: "relay's hooks have not run in it",
			Hint: "Unless it is just starting, restart the session, without --bare, --safe-mode or an --extensions list that leaves out " + extensionName + ".",
		}
	}
	return tool.Obstacle{}
}

// Deliver implements tool.Inbox. Qwen Code confirms nothing.
func (s session) Deliver(text string) error {
	if now, running := readSession(s.folder, s.path); !running || now.ID != s.ID || s.process.Stopped() {
		return errors.New("the window has moved on, or is suspended")
	}
	token := s.note().Token
	if token == "" {
		return errors.New("no hook of the session has run yet")
	}
	conn, err := tool.DialInbox(s.Socket, writeTimeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	// This comes first, so that it cannot undo what the hooks say of the turn.
	if err := editNote(s.relayFolder, s.Socket, func(n *note) { n.markDelivered(time.Now()) }); err != nil {
		return err
	}
	auth := map[string]any{"msgV": 1, "type": "auth", "token": token}
	message := map[string]any{
		"msgV": 1, "type": "user", "msgId": rand.Text(), "toSessionId": s.ID, "fromName": senderName,
		"message": map[string]string{"role": "user", "content": text},
	}
	_, err = io.WriteString(conn, edit.EncodeJSON(auth)+"\n"+edit.EncodeJSON(message)+"\n")
	return err
}

// Obstacle implements tool.Inbox.
func (s session) Obstacle(h host.Host) tool.Obstacle {
	h.WorkDir = s.Dir
	return inboxObstacle(readSettings(h, s.folder))
}

// Limits implements tool.Inbox.
func (session) Limits() tool.Limits { return tool.SocketInboxLimits }

package qwen

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	// turnStartTimeout is how long a message's turn counts as running before any hook has said so.
	turnStartTimeout = time.Minute
	// turnEndTimeout is how long a turn's end waits for the other hook that tells of it.
	turnEndTimeout = 3 * time.Second
	// lockTimeout is how long a hook waits for another to finish with the notes.
	lockTimeout = 3 * time.Second
)

// note is what only a session's hooks know: the key to its inbox, its status, rights and turns. It is
// a file, so that it outlasts a restart of the relay. It is not beside the inbox, since systems
// delete old files from temporary folders.
type note struct {
	Inbox     string       `json:"inbox"`
	Rights    api.Rights   `json:"rights"`
	Mode      approvalMode `json:"mode"` // in which the rights were worked out
	Token     string       `json:"token"`
	Written   time.Time    `json:"written"`
	Status    api.Status   `json:"status"`
	BusyUntil time.Time    `json:"busyUntil"` // an idle session counts as busy until then
	InTurn    bool         `json:"inTurn"`
	LastTurn  tool.Turn    `json:"lastTurn"`
	Turns     turns        `json:"turns"`
}

const notePrefix = ID + "-session-"

func notePath(folder host.Folder, inbox string) string {
	return filepath.Join(folder.Run(), notePrefix+disk.Digest([]byte(inbox))[:16])
}

func noteFiles(folder host.Folder) []string {
	return slices.DeleteFunc(disk.List(folder.Run()), func(path string) bool { return !strings.HasPrefix(filepath.Base(path), notePrefix) })
}

// readNote returns the zero note if there is none.
func readNote(path string) (n note) {
	data, _ := disk.ReadFile(path, maxFileSize)
	_ = json.Unmarshal(data, &n)
	return n
}

// editNote replaces the note in one step. Hooks run at the same time, so it locks their folder.
func editNote(folder host.Folder, inbox string, change func(*note)) error {
	if err := disk.EnsureFolder(folder.Run()); err != nil {
		return err
	}
	lock := flock.New(folder.Run(), flock.SetFlag(os.O_RDONLY))
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	path := notePath(folder, inbox)
	n := readNote(path)
	change(&n)
	n.Inbox, n.Written = inbox, time.Now()
	return txn.WriteUnsynced(path, path+".new", []byte(edit.EncodeJSON(n)))
}

// sweepNotes removes the notes that killed sessions left, once their inboxes have gone too.
func sweepNotes(folder host.Folder) {
	for _, path := range noteFiles(folder) {
		if inbox := readNote(path).Inbox; inbox != "" && !disk.Exists(inbox) {
			_ = os.Remove(path) // the next session tries again
		}
	}
}

func (n note) status(now time.Time) api.Status {
	if now.Before(n.BusyUntil) {
		return api.StatusBusy
	}
	return cmp.Or(n.Status, api.StatusIdle)
}

// markDelivered notes a delivery. No hook fires when a message begins a turn.
func (n *note) markDelivered(now time.Time) {
	if n.status(now) == api.StatusIdle {
		*n = note{Token: n.Token, Rights: n.Rights, Mode: n.Mode, Turns: n.Turns, Status: api.StatusIdle, BusyUntil: now.Add(turnStartTimeout), InTurn: true}
	}
}

// apply updates the note for one event.
func (n *note) apply(e event, now time.Time) {
	switch {
	case e.Subagent != "" && !n.InTurn: // one in the background leaves the session idle
	case e.Name == "SessionStart" && e.Source != "compact":
		*n = note{Status: api.StatusIdle}
	case e.Name == "UserPromptSubmit", e.Name == beforeTool:
		*n = note{Status: api.StatusBusy, InTurn: true}
	case e.Notification == "permission_prompt":
		*n = note{Status: api.StatusWaiting, InTurn: true}
	case e.Name == "Stop": // another hook may yet continue the turn
		*n = note{Status: api.StatusIdle, BusyUntil: now.Add(turnEndTimeout)}
	case e.Name == "StopFailure":
		*n = note{Status: api.StatusIdle, LastTurn: tool.Turn{Failure: cmp.Or(e.ErrorDetails, e.Error)}}
	case e.Notification == "idle_prompt" && n.InTurn: // it was Esc, unless StopFailure follows
		*n = note{Status: api.StatusIdle, BusyUntil: now.Add(turnEndTimeout), LastTurn: tool.Turn{Interrupted: true}}
	case e.Notification == "idle_prompt":
		*n = note{Status: api.StatusIdle, LastTurn: n.LastTurn}
	}
}

package codex

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"time"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools/tool"
)

// rolloutRow is a line of the file in which Codex saves a thread.
type rolloutRow struct {
	Type    string    `json:"type"`
	Time    time.Time `json:"timestamp"`
	Ordinal int       `json:"ordinal"`
	Payload struct {
		Type   string `json:"type"`
		Reason string `json:"reason"`
		Error  struct {
			Message string `json:"message"`
		} `json:"error"`
		permissions             // in a turn's context
		Settings    permissions `json:"thread_settings"` // after a change
		turnContent
	} `json:"payload"`
}

// rollout is what Codex's file of a thread, its rollout, has shown so far. The file is read because
// the daemon tells only a thread's subscribers of a compaction, and a subscriber would
// keep the thread loaded.
type rollout struct {
	reader    tool.Transcript[rolloutRow]
	turns     int
	lastTurn  tool.Turn
	follower  turnFollower
	compacted string
	// permissions is nil until the first prompt. A resume keeps them, or else records the new ones.
	permissions *permissions
	// turnPermissions are those of the turn that has not ended, or nil.
	turnPermissions *permissions
}

// catchUp reads the rows added since the last call. It leaves out the turns from before the thread
// was loaded, since a resume starts afresh.
func (r *rollout) catchUp(path string, loaded time.Time) {
	from := r.reader.Offset()
	rows, skipped, err := r.reader.Read(path)
	if err != nil {
		return // there is no file until the first prompt
	}
	mayHaveCompacted := skipped
	if skipped && !slices.ContainsFunc(rows, func(row rolloutRow) bool { return row.Type == "turn_context" }) {
		r.searchPermissions(path, from)
	}
	for _, row := range rows {
		r.notePermissions(row)
		if !row.Time.Before(loaded) {
			r.follower.follow(row)
		}
		switch {
		case row.Type == "compacted":
			mayHaveCompacted = true
		case row.Type != "event_msg" || row.Time.Before(loaded):
		case row.Payload.Type == "task_started":
			r.turns++
			r.lastTurn = tool.Turn{}
		case row.Payload.Type == "task_complete":
			r.lastTurn = tool.Turn{Failure: row.Payload.Error.Message}
		case row.Payload.Type == "turn_aborted":
			r.lastTurn = tool.Turn{Interrupted: row.Payload.Reason == "interrupted"}
		}
	}
	if mayHaveCompacted {
		r.compacted = strconv.FormatInt(r.reader.Offset(), 10)
	}
}

// notePermissions must be called with the rows in their order.
func (r *rollout) notePermissions(row rolloutRow) {
	switch {
	case row.Type == "turn_context":
		r.permissions, r.turnPermissions = &row.Payload.permissions, &row.Payload.permissions
	case row.Type != "event_msg":
	case row.Payload.Type == "thread_settings_applied":
		r.permissions = &row.Payload.Settings
	case row.Payload.Type == "task_started", row.Payload.Type == "task_complete", row.Payload.Type == "turn_aborted":
		r.turnPermissions = nil
	}
}

// searchPermissions notes all that a rollout records after an offset, for when one turn has
// written more than the reader takes in.
func (r *rollout) searchPermissions(path string, offset int64) {
	file, info, err := disk.Open(path)
	if err != nil {
		r.permissions = &permissions{} // whose rights are unknown
		return
	}
	defer file.Close()
	lines := bufio.NewReader(io.NewSectionReader(file, offset, info.Size()-offset))
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		var row rolloutRow
		if bytes.Contains(line, []byte(`"approval_policy"`)) && json.Unmarshal(line, &row) == nil {
			r.notePermissions(row)
		}
	}
}

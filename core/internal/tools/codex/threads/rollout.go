package threads

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/transcript"
)

// rolloutRow is a line of the file in which Codex saves a thread.
type rolloutRow struct {
	Type    string    `json:"type"`
	Time    time.Time `json:"timestamp"`
	Payload struct {
		Type   string `json:"type"`
		Reason string `json:"reason"`
		Error  struct {
			Message string `json:"message"`
		} `json:"error"`
		permissions             // in a turn's context
		Settings    permissions `json:"thread_settings"` // after a change
	} `json:"payload"`
}

// permissions returns nil if the row does not record them.
func (row rolloutRow) permissions() *permissions {
	switch {
	case row.Type == "turn_context":
		return &row.Payload.permissions
	case row.Type == "event_msg" && row.Payload.Type == "thread_settings_applied":
		return &row.Payload.Settings
	}
	return nil
}

// rollout is what that file says of a thread. The daemon tells only a thread's subscribers of a
// compaction, and a subscriber would keep the thread loaded.
type rollout struct {
	reader    transcript.Reader[rolloutRow]
	turns     int
	lastTurn  tool.Turn
	compacted string
	// permissions is nil until the first prompt. A resume keeps them, or else records the new ones.
	permissions *permissions
}

// catchUp leaves out the turns from before the thread was loaded, since a resume starts afresh.
func (r *rollout) catchUp(path string, loaded time.Time) {
	from := r.reader.Offset()
	rows, skipped, err := r.reader.Read(path)
	if err != nil {
		return // there is no file until the first prompt
	}
	mayHaveCompacted := skipped
	var latest *permissions
	for _, row := range rows {
		latest = cmp.Or(row.permissions(), latest)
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
	if skipped && latest == nil {
		latest = searchPermissions(path, from)
	}
	r.permissions = cmp.Or(latest, r.permissions)
}

// searchPermissions returns the last that a rollout records after an offset, for when one turn has
// written more than the reader takes in.
func searchPermissions(path string, offset int64) (latest *permissions) {
	file, info, err := disk.Open(path)
	if err != nil {
		return &permissions{} // whose rights are unknown
	}
	defer file.Close()
	lines := bufio.NewReader(io.NewSectionReader(file, offset, info.Size()-offset))
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return latest
		}
		var row rolloutRow
		if bytes.Contains(line, []byte(`"approval_policy"`)) && json.Unmarshal(line, &row) == nil {
			latest = cmp.Or(row.permissions(), latest)
		}
	}
}

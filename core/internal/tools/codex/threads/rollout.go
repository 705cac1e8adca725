package threads

import (
	"strconv"
	"time"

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
	} `json:"payload"`
}

// rollout is what that file says of a thread. The daemon tells only a thread's subscribers of a
// compaction, and a subscriber would keep the thread loaded.
type rollout struct {
	reader    transcript.Reader[rolloutRow]
	turns     int
	lastTurn  tool.Turn
	compacted string
}

// catchUp leaves out the turns from before the thread was loaded, since a resume starts afresh.
func (r *rollout) catchUp(path string, loaded time.Time) {
	rows, mayHaveCompacted, err := r.reader.Read(path)
	if err != nil {
		return // there is no file until the first prompt
	}
	for _, row := range rows {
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

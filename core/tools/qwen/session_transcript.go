package qwen

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/disk"
)

// row is one line of a conversation's transcript.
type row struct {
	Type, Subtype, Provenance string
	Timestamp                 time.Time
	Message                   struct {
		Parts []struct {
			Text         string
			Thought      bool
			FunctionCall struct{ Name string }
		}
	}
}

// Qwen Code puts a message from the inbox between these. It escapes each < in the message.
const (
	envelopeStart = `<cross_session_message from="own process" name="` + senderName + `" origin="own-process">` + "\n"
	envelopeEnd   = "\n</cross_session_message>\n\n"
)

const questionTool = "ask_user_question"

// bookkeeping lists the subtypes of the system rows that hold nothing from the person.
var bookkeeping = []string{
	"attribution_snapshot", "background_task_completed", "branch_checkpoint", "chat_compression", "custom_title", "file_history_snapshot",
	"session_artifact_event", "session_artifact_snapshot", "session_model", "session_source", "session_sources_snapshot", "turn_result", "ui_telemetry",
}

// isPointers reports whether the row is a prompt that came through the inbox, and holds only relay's pointers.
func (r row) isPointers() bool {
	if r.Type != "user" || r.Subtype != "notification" || r.Provenance != "system" || len(r.Message.Parts) != 1 {
		return false
	}
	rest, opened := strings.CutPrefix(r.Message.Parts[0].Text, envelopeStart)
	text, warning, closed := strings.Cut(rest, envelopeEnd)
	return opened && closed && api.IsPointers(text) && !strings.Contains(warning, "\n") // Qwen Code's own warning is one line
}

// turnRows is what the transcript shows of one turn.
type turnRows struct {
	pointedAt time.Time // when the latest pointer came, or zero if none did
	hasOthers bool      // some row is, or may be, from anyone but relay and the model
	lastText  string    // of the model's latest response
	isOver    bool      // a later row is there, so none of the turn's is missing
}

// readTurn reads the rows of a turn that have been written so far.
func readTurn(noted notedTurn) (turn turnRows) {
	file, info, err := disk.Open(noted.Transcript)
	if err != nil { // its first row may be on the way, unless the person has turned recording off
		return turn
	}
	defer file.Close()
	size := info.Size() - noted.Offset
	if size < 0 || size > maxFileSize {
		return turnRows{hasOthers: true}
	}
	lines := bufio.NewReader(io.NewSectionReader(file, noted.Offset, size))
	for !turn.hasOthers && !turn.isOver {
		line, err := lines.ReadBytes('\n')
		if err != nil { // the last line may be half written
			break
		}
		var next row
		switch {
		case json.Unmarshal(line, &next) != nil || next.Timestamp.IsZero():
			turn.hasOthers = true
		case next.Timestamp.After(noted.Ended):
			turn.isOver = true
		case next.Timestamp.After(noted.Since) || !turn.pointedAt.IsZero(): // else it is a late row of the turn before
			turn.add(next)
		}
	}
	return turn
}

func (t *turnRows) add(r row) {
	switch {
	case r.isPointers():
		t.pointedAt, t.lastText = r.Timestamp, ""
	case r.Type == "assistant":
		t.lastText = ""
		for _, part := range r.Message.Parts {
			if !part.Thought {
				t.lastText += part.Text
			}
			t.hasOthers = t.hasOthers || part.FunctionCall.Name == questionTool
		}
	case r.Type == "tool_result":
		t.lastText = ""
	case r.Type == "system" && (t.pointedAt.IsZero() || slices.Contains(bookkeeping, r.Subtype)):
		// A slash command before the turn is no part of it.
	default:
		t.hasOthers = true
	}
}

// sizeOf returns 0 for a transcript that has yet to be written.
func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

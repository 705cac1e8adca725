package inbox

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/transcript"
)

// Only the transcript says how a turn ended. What this file knows of it was measured.
const (
	interruption = "[Request interrupted by user"

	// writeDelay is how long the transcript may lag behind the record's status.
	writeDelay = 3 * time.Second
)

// row is a line of the transcript.
type row struct {
	Type      string    `json:"type"`
	Time      time.Time `json:"timestamp"`
	Sidechain bool      `json:"isSidechain"` // a subagent's
	APIError  bool      `json:"isApiErrorMessage"`
	Origin    *struct {
		Kind string `json:"kind"`
	} `json:"origin"` // of a prompt that starts a turn
	Message struct {
		Content content `json:"content"`
	} `json:"message"`
}

// content is the first text of a message, which holds a string or a list of blocks.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var blocks []struct{ Text string }
	if json.Unmarshal(data, &blocks) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	if len(blocks) > 0 {
		*c = content(blocks[0].Text)
	}
	return nil
}

// history is what has been read of one conversation.
type history struct {
	mu       sync.Mutex
	id       string
	path     string
	searched time.Time // for the path
	reader   transcript.Reader[row]

	turns      int
	turn       tool.Turn
	unanswered bool // the person's latest prompt has had neither an answer nor an error
}

// histories holds a *history for each running peer.Process.
var histories sync.Map

// lastTurn says how the latest turn of an idle session ended, and how many have begun.
func (s session) lastTurn() (last tool.Turn, turns int) {
	stored, _ := histories.LoadOrStore(s.Process, &history{id: s.ID})
	h := stored.(*history)
	if h.id != s.ID { // after /clear or /resume
		h = &history{id: s.ID}
		histories.Store(s.Process, h)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.catchUp(s)
	// Esc before the model's first word takes a typed prompt back, and writes nothing.
	if h.unanswered && time.Since(s.Written) > writeDelay {
		return tool.Turn{Interrupted: true}, h.turns
	}
	return h.turn, h.turns
}

func (h *history) catchUp(s session) {
	// A session has no transcript until its first turn, which changes its record.
	if h.path == "" && h.searched.Before(s.Written.Add(writeDelay)) {
		h.searched = time.Now()
		h.path = s.findTranscript()
	}
	rows, _, err := h.reader.Read(h.path)
	if err != nil {
		h.path = ""
	}
	for _, r := range rows {
		if !r.Sidechain && r.Time.UnixMilli() >= s.StartedAt { // a resume starts afresh
			h.take(r)
		}
	}
}

func (h *history) take(r row) {
	text := string(r.Message.Content)
	switch {
	case r.Type == "assistant" && r.APIError:
		h.turn = tool.Turn{Failure: text}
		h.unanswered = false
	case r.Type == "assistant":
		h.turn = tool.Turn{}
		h.unanswered = false
	case r.Type == "user" && r.Origin != nil:
		h.turns++
		h.turn = tool.Turn{}
		h.unanswered = r.Origin.Kind == "human"
	case r.Type == "user" && strings.HasPrefix(text, interruption):
		h.turn = tool.Turn{Interrupted: true}
		h.unanswered = false
	}
}

// findTranscript looks in every project, since the session may have left the folder where it began.
func (s session) findTranscript() string {
	for _, project := range disk.List(filepath.Join(s.Login, "projects")) {
		path := filepath.Join(project, filepath.Base(s.ID)+".jsonl")
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// forgetEnded drops the histories of the processes that have ended.
func forgetEnded(running []session) {
	for stored := range histories.Range {
		process := stored.(peer.Process)
		isListed := slices.ContainsFunc(running, func(s session) bool { return s.Process == process })
		if !isListed && !process.Alive() {
			histories.Delete(process)
		}
	}
}

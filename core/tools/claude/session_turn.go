package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Only the transcript says how a turn ended, and in which mode it began.
const (
	interruption = "[Request interrupted by user"

	// writeDelay is how long the transcript may lag behind the session file's status.
	writeDelay = 3 * time.Second
)

// transcriptState is what a transcript has shown so far.
type transcriptState struct {
	turns      int
	turn       tool.Turn
	unanswered bool // the person's latest prompt has had neither an answer nor an error

	mode        observedMode
	earlierMode permissionMode // from before a resume

	delivered time.Time // when this relay last wrote to the inbox
	taken     time.Time // when Claude Code last let a prompt or a message through
	held      time.Time // when it last held a pointer
}

// transcriptReader follows the transcript of one process.
type transcriptReader struct {
	mu       sync.Mutex
	id       string
	socket   string
	path     string
	searched time.Time // for the path
	reader   tool.Transcript[transcriptRow]
	latest   time.Time // of the rows read
	follower turnFollower

	transcriptState
}

// transcriptReaders holds a *transcriptReader for each running proc.Process.
var transcriptReaders sync.Map

func (s session) transcriptReader() *transcriptReader {
	stored, _ := transcriptReaders.LoadOrStore(s.Process, &transcriptReader{id: s.ID, socket: s.Socket})
	return stored.(*transcriptReader)
}

// readTranscript reads what has been added to the session's transcript, and returns all that it shows.
func (s session) readTranscript() transcriptState {
	t := s.transcriptReader()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.id != s.ID { // /clear and /resume keep the mode
		t.id, t.path, t.searched, t.latest = s.ID, "", time.Time{}, time.Time{}
		t.follower = turnFollower{}
		t.transcriptState = transcriptState{mode: t.mode, earlierMode: t.earlierMode}
	}
	t.catchUp(s)
	return t.transcriptState
}

func (s session) noteDelivery() {
	t := s.transcriptReader()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.delivered = time.Now().Truncate(time.Millisecond) // as the transcript's times are
}

// lastTurn says how the latest turn of an idle session ended.
func (s session) lastTurn(seen transcriptState) tool.Turn {
	// Esc before the model's first word takes a typed prompt back, and writes nothing.
	if seen.unanswered && time.Since(s.Written) > writeDelay {
		return tool.Turn{Interrupted: true}
	}
	return seen.turn
}

// finishedTurns returns the turns that readTranscript has seen run to their end.
func (s session) finishedTurns(status api.Status) []api.FinishedTurn {
	t := s.transcriptReader()
	t.mu.Lock()
	defer t.mu.Unlock()
	if written := time.Now().Add(-writeDelay); status == api.StatusIdle && s.Written.Before(written) {
		t.follower.finishIfAnswered(written)
	}
	return t.follower.log.Finished()
}

// catchUp applies the rows that have been added since the last call. The caller holds t.mu.
func (t *transcriptReader) catchUp(s session) {
	// A session has no transcript until its first turn or delivery.
	if t.path == "" && (t.searched.Before(s.Written.Add(writeDelay)) || t.searched.Before(t.delivered.Add(writeDelay))) {
		t.searched = time.Now()
		t.path = s.findTranscript()
	}
	rows, skipped, err := t.reader.Read(t.path)
	if err != nil {
		t.path = ""
	}
	if skipped {
		t.follower.missed()
	}
	for _, r := range rows {
		if r.unreadable {
			t.follower.missed()
		}
		if r.Sidechain {
			continue
		}
		if !r.Time.IsZero() {
			t.latest = r.Time
			if skipped { // the mode may have changed in what was passed over
				r.Mode, skipped = cmp.Or(r.Mode, unknownMode), false
			}
		}
		if t.latest.UnixMilli() >= s.StartedAt {
			t.applyRow(r)
			t.follower.apply(r, t.latest)
		} else { // a resume starts afresh
			if !r.Time.IsZero() { // so what was missed before this row does not count
				t.follower = turnFollower{}
			}
			t.earlierMode = cmp.Or(r.Mode, t.earlierMode)
		}
	}
}

func (t *transcriptReader) applyRow(r transcriptRow) {
	if r.Mode != "" && !t.latest.Before(t.mode.at) {
		t.mode = observedMode{r.Mode, t.latest}
	}
	text := r.Message.Content.firstText()
	switch {
	case r.Type == "assistant" && r.APIError:
		t.turn = tool.Turn{Failure: text}
		t.unanswered = false
	case r.Type == "assistant":
		t.turn = tool.Turn{}
		t.unanswered = false
	case r.Type == "user" && r.Origin != nil:
		t.turns++
		t.turn = tool.Turn{}
		t.unanswered = r.Origin.Kind == "human"
		t.taken = r.Time
	case r.Type == "user" && strings.HasPrefix(text, interruption):
		t.turn = tool.Turn{Interrupted: true}
		t.unanswered = false
	case r.Type == "queue-operation":
		t.taken = r.Time
	case r.Type == "system":
		t.applyHoldWarning(r.Content.firstText(), r.Time)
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

// forgetEnded drops the transcript readers and the hooks' notes of the processes that have ended.
func forgetEnded(running []session) {
	for stored, t := range transcriptReaders.Range {
		process := stored.(proc.Process)
		isListed := slices.ContainsFunc(running, func(s session) bool { return s.Process == process })
		if !isListed && !process.Alive() {
			transcriptReaders.Delete(process)
			socket := t.(*transcriptReader).socket
			_, _ = os.Remove(notePath(socket)), os.Remove(scanNotePath(socket)) // a later session ignores a note that is left behind
		}
	}
}

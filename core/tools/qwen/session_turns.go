package qwen

import (
	"time"

	"agentrelay.invalid/relay/core/api"
)

// transcriptTimeout is how long after a turn's end its rows are looked for. Qwen Code syncs each row to
// the disk in the background, so on a busy machine the transcript is seconds behind the hooks.
const transcriptTimeout = 30 * time.Second

// turns is the part of a note that follows the session's turns. The hooks tell when a turn ends, with
// what text, and whether a dialog was open. Only the transcript tells that a message began it, or that
// the person typed during the model's last response.
//
// A turn that failed or was interrupted counts as part of the next one, since the model may yet
// answer what the person typed in it.
type turns struct {
	Next  notedTurn   `json:"next"`  // the one that runs, or has yet to begin
	Ended []notedTurn `json:"ended"` // the latest, oldest first
}

// notedTurn is what the hooks saw of one turn.
type notedTurn struct {
	Since        time.Time `json:"since"` // when the session started, or the turn before ended
	Transcript   string    `json:"transcript"`
	Offset       int64     `json:"offset"` // the size of the transcript at that time
	PersonJoined bool      `json:"personJoined"`
	Ended        time.Time `json:"ended"`
	LastText     string    `json:"lastText"` // kept only if it might be sent
}

func turnAfter(e event, now time.Time) notedTurn {
	return notedTurn{Since: now, Transcript: e.Transcript, Offset: sizeOf(e.Transcript)}
}

// apply updates the turns for one event.
func (t *turns) apply(e event, now time.Time) {
	switch {
	case e.Name == "SessionStart" && e.Source != "compact":
		*t = turns{Next: turnAfter(e, now)}
	case e.Name == "UserPromptSubmit" && e.Prompt != "": // it also fires for tool results, with no prompt
		t.Next.PersonJoined = true
	case e.Notification == "permission_prompt": // in a dialog they can type an answer, or edit a change
		t.Next.PersonJoined = true
	case e.Name == "Stop" && e.Subagent == "":
		turn := t.Next
		turn.Ended = now
		if !turn.PersonJoined && turn.Transcript == e.Transcript && len(e.LastText) <= api.MaxClosing {
			turn.LastText = e.LastText
		}
		t.Ended = append(t.Ended, turn)
		*t = turns{Next: turnAfter(e, now), Ended: t.Ended[max(0, len(t.Ended)-api.MaxFinishedTurns):]}
	}
}

// finished returns the turns for tool.Session. It stops at one whose rows are still being written, because
// the relay acts on a turn as it first sees it.
func (t turns) finished(now time.Time) (all []api.FinishedTurn) {
	for _, noted := range t.Ended {
		turn := api.FinishedTurn{Began: noted.Since, Ended: noted.Ended}
		if noted.LastText != "" && now.Sub(noted.Ended) < transcriptTimeout {
			switch rows := readTurn(noted); {
			case rows.hasOthers:
			case rows.lastText == noted.LastText: // rows are written in order, so every prompt before that text is there
				if !rows.pointedAt.IsZero() {
					turn.Began, turn.Closing = rows.pointedAt, noted.LastText
				}
			case !rows.isOver:
				return all
			}
		}
		all = append(all, turn)
	}
	return all
}

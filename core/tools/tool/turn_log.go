package tool

import (
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
)

// TurnLog works out a session's finished turns from its events, which must be given in order. It
// keeps a turn's closing text only if it saw the turn begin, and every prompt in it was relay's.
// The zero value is ready. assets/turn-log.js is the same for plugins.
type TurnLog struct {
	began      time.Time // zero between turns
	relaysOnly bool
	leftOpen   bool // a turn of the person's was abandoned, and the model may answer it in the next
	text       string
	finished   []api.FinishedTurn
}

// Prompt notes a prompt, which begins a turn or joins the one that runs. fromRelay must be true only
// if the prompt is known to be relay's own.
func (l *TurnLog) Prompt(at time.Time, fromRelay bool) {
	if l.began.IsZero() {
		l.began, l.relaysOnly = at, !l.leftOpen
	}
	l.relaysOnly = l.relaysOnly && fromRelay
	l.text = ""
}

// Say notes the text of the model's latest response. Pass "" for a response that calls a tool, since
// the text before a call does not close the turn.
func (l *TurnLog) Say(text string) { l.text = text }

// Missed notes that some events could not be read. The person may have typed among them.
func (l *TurnLog) Missed(at time.Time) { l.Prompt(at, false) }

// Abandon ends a turn that failed or was interrupted.
func (l *TurnLog) Abandon() {
	*l = TurnLog{finished: l.finished, leftOpen: l.leftOpen || !l.began.IsZero() && !l.relaysOnly}
}

// Finish ends a turn that ran to its end. It does nothing between turns.
func (l *TurnLog) Finish(at time.Time) {
	if l.began.IsZero() {
		return
	}
	turn := api.FinishedTurn{Began: l.began, Ended: at}
	if l.relaysOnly && len(l.text) <= api.MaxClosing {
		turn.Closing = l.text
	}
	*l = TurnLog{finished: LatestTurns(l.finished, turn)}
}

// Finished returns the latest finished turns, oldest first, for Session.Finished.
func (l *TurnLog) Finished() []api.FinishedTurn { return l.finished }

// LatestTurns returns known with those of more that are newer, up to api.MaxFinishedTurns. It does
// not change known, which other goroutines may be reading.
func LatestTurns(known []api.FinishedTurn, more ...api.FinishedTurn) []api.FinishedTurn {
	for _, turn := range more {
		if len(known) == 0 || turn.Ended.After(known[len(known)-1].Ended) {
			known = append(slices.Clip(known), turn)
		}
	}
	return known[max(0, len(known)-api.MaxFinishedTurns):]
}

package claude

import (
	"context"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Claude Code holds a message unless its sender and the session both skip prompts, or both do not.
// It then adds a warning to the transcript, whose words were measured.
const (
	heldWarning   = "Held peer message"
	heldPointer   = "via Agent Relay" // in the warning's preview of the text
	heldInBypass  = "this session bypasses prompts"
	heldElsewhere = "mode class doesn't match"

	decisionPoll = 20 * time.Millisecond

	// statusLag bounds how long the status that we have read can lag behind the transcript.
	statusLag = 5 * time.Second
)

// applyHoldWarning learns from a warning that a pointer was held, and why our idea of the mode was wrong.
func (t *transcriptReader) applyHoldWarning(warning string, at time.Time) {
	if !strings.HasPrefix(warning, heldWarning) || !strings.Contains(warning, heldPointer) {
		return
	}
	t.held = at
	if strings.Contains(warning, heldInBypass) {
		t.mode = observedMode{bypassMode, at}
	} else if strings.Contains(warning, heldElsewhere) { // we declare a mode only to a session that bypasses
		t.mode = observedMode{unknownMode, at}
	}
}

// holdsLatest reports whether Claude Code held the latest delivery.
func (p transcriptState) holdsLatest() bool { return !p.held.IsZero() && !p.held.Before(p.delivered) }

// HasHeld implements tool.Holder.
func (s session) HasHeld() bool { return s.readTranscript().holdsLatest() }

// AwaitHold implements tool.Holder. A hold is possible only in a session that can bypass its prompts,
// since only there can the relay be wrong about whether the session is doing so.
func (s session) AwaitHold(ctx context.Context) bool {
	for s.settings.canBypass() || s.bypasses {
		if seen := s.readTranscript(); seen.holdsLatest() || !seen.taken.Before(seen.delivered) {
			return seen.holdsLatest()
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(decisionPoll):
		}
	}
	return false
}

// heldForItsMode is the obstacle of a session that is asking its person about a pointer.
func (s session) heldForItsMode() tool.Obstacle {
	seen := s.readTranscript()
	statusIsStale := s.StatusAt < seen.held.UnixMilli() && time.Since(seen.held) < statusLag
	if isAsking := api.Status(s.Status) == api.StatusWaiting || statusIsStale; !isAsking || !seen.held.After(seen.taken) {
		return tool.Obstacle{}
	}
	return tool.Obstacle{
		Temporary: true,
		Cause:     "Claude Code held one, because the session's permission mode changed after its last turn",
		Hint:      `Choose "Deliver this message" there.`,
	}
}

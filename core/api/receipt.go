package api

// Receipt says that a message is stored.
type Receipt struct {
	ID      uint64   `json:"id"`
	From    string   `json:"from"`
	To      []string `json:"to"`                // for a post, those it mentions
	Notices []string `json:"notices,omitempty"` // who will not see it at once, and why

	HandOvers map[string]HandOver `json:"stands,omitempty"` // for each running session in To

	Skipped []Skipped `json:"skipped,omitempty"` // of a broadcast; any other message has a notice for each
}

// HandOver is how the hand-over of a new message to one session went, as its receipt reports it.
type HandOver string

// The results of a hand-over.
const (
	HandOverDone        HandOver = "told"   // it was idle, and its tool took the pointer
	HandOverQueued      HandOver = "queued" // it is idle, and its tool has yet to take the pointer
	HandOverBusy        HandOver = "busy"
	HandOverAtPrompt    HandOver = "at a prompt"
	HandOverPaused      HandOver = "paused"
	HandOverHeld        HandOver = "held"           // a notice says why
	HandOverNeedsPrompt HandOver = "needs a prompt" // it cannot be woken, and gets the pointer with its next prompt or tool result

	// These are for a message sent with --fyi, which wakes nobody.
	HandOverNextTurn    HandOver = "next turn"
	HandOverNextMessage HandOver = "next message" // its tool has no way to take it without starting a turn
)

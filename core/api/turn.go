package api

import (
	"strings"
	"time"

	"agentrelay.invalid/relay/core/sys/lazy"
)

// FinishedTurn is a turn of a session that ran to its end: it neither failed nor was interrupted.
type FinishedTurn struct {
	Began time.Time `json:"began"`
	Ended time.Time `json:"ended"`
	// Closing is the model's last text, which may be sent as an automatic reply. It is empty unless
	// every prompt of the turn was relay's: the text of any other turn was meant for the person.
	Closing string `json:"closing,omitempty"`
}

const (
	// MaxFinishedTurns is how many of a session's latest turns are remembered. The relay looks about
	// once a second, and a queued prompt can start the next turn sooner than that.
	MaxFinishedTurns = 4
	// MaxClosing is the longest closing text, in bytes. A turn with a longer one counts as having none.
	MaxClosing = 100_000
)

// pointerLine matches the lines of frame.Pointer, and the line that numbers a repeat.
var pointerLine = lazy.Regexp(`^\[(via Agent Relay — from @|read & reply: |still unread · ).*\]$`)

// IsPointers reports whether a prompt consists of relay's pointers and nothing else.
func IsPointers(prompt string) bool {
	lines := strings.FieldsFunc(prompt, func(r rune) bool { return r == '\n' })
	for _, line := range lines {
		if !pointerLine().MatchString(line) {
			return false
		}
	}
	return len(lines) > 0
}

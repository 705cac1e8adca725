package tool

// Status is what a session is doing.
type Status string

// The statuses.
const (
	Idle    Status = "idle"
	Busy    Status = "busy"
	Waiting Status = "waiting" // for the person, at a permission prompt or a question
	Ended   Status = "ended"   // only a plugin or a hook says so: a Finder leaves the session out
)

// Valid reports whether the status is one of those above.
func (s Status) Valid() bool { return s == Idle || s == Busy || s == Waiting || s == Ended }

// Turn is how a turn ended. The zero value is one that ran to its end.
type Turn struct {
	Failure     string // the tool's words for why the model gave no answer
	Interrupted bool   // the person stopped it, as with Esc
}

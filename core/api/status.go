package api

// Status is what an agent is doing.
type Status string

// The statuses.
const (
	StatusIdle    Status = "idle"
	StatusBusy    Status = "busy"
	StatusWaiting Status = "waiting" // for the person, at a permission prompt or a question
	StatusEnded   Status = "ended"   // only a plugin or a hook reports it: a tool.Finder leaves the session out

	// The relay works these out, and no tool reports them.
	StatusOffline   Status = "offline"   // the agent is on another machine, whose link is down
	StatusAvailable Status = "available" // the agent is a person
)

// IsReportable reports whether a tool may give a session this status.
func (s Status) IsReportable() bool {
	return s == StatusIdle || s == StatusBusy || s == StatusWaiting || s == StatusEnded
}

package api

import "time"

// Person is the kind of an agent that is not a session. A session's kind is its tool's id.
const Person = "person"

// Agent is a session or person that can be messaged.
type Agent struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	Kind    string `json:"kind"` // a tool's id, or person
	Status  Status `json:"status"`
	Unread  int    `json:"unread"`
	Notice  string `json:"notice,omitempty"` // why its messages are held or refused, and what to do

	Folder  string   `json:"folder,omitempty"`
	Branch  string   `json:"branch,omitempty"`  // of the git checkout that holds Folder
	Login   string   `json:"login,omitempty"`   // the tool's configuration folder
	Pane    string   `json:"pane,omitempty"`    // in tmux
	Aliases []string `json:"aliases,omitempty"` // other names that reach it
	NoInbox bool     `json:"noInbox,omitempty"` // it runs, but cannot be reached; Notice says why
	Self    bool     `json:"self,omitempty"`    // it is the session that asks

	Rights Rights `json:"rights,omitempty"` // of a running session, if its tool shows its mode

	// CannotBeWoken is set if it gets messages only with its next prompt or tool result.
	CannotBeWoken bool `json:"cannotBeWoken,omitempty"`

	Paused    bool      `json:"paused,omitempty"`
	Owes      []string  `json:"owes,omitempty"` // who waits for its answer; an ended session stays listed while anyone does
	OwesSince time.Time `json:"owesSince,omitzero"`

	WaitingSince time.Time `json:"waitingSince,omitzero"` // while it is at a prompt

	// Link names the other machine that it is on. Kind and Status are then what that machine says.
	Link        string `json:"link,omitempty"`
	FolderThere string `json:"folderThere,omitempty"`
	// Supervised is set if that machine accepts all from this one, so that the person here leads its sessions.
	Supervised bool `json:"supervised,omitempty"`
}

// Renamed answers POST /rename.
type Renamed struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Paused bool   `json:"paused,omitempty"` // the session was paused already, or inherits the pause of the name's last holder
}

// Agents answers GET /agents.
type Agents struct {
	Agents    []Agent    `json:"agents"`
	FreeRoles []FreeRole `json:"freeRoles,omitempty"`
}

// FreeRole is a name from `relay rename` that no running session has.
type FreeRole struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Folder string `json:"folder"`
	Login  string `json:"login,omitempty"`
	Paused bool   `json:"paused,omitempty"`
}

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
	StatusUnknown   Status = "unknown"   // the agent runs on another machine, which has more agents than a link lists
	StatusAvailable Status = "available" // the agent is a person
)

// IsReportable reports whether a tool may give a session this status.
func (s Status) IsReportable() bool {
	return s == StatusIdle || s == StatusBusy || s == StatusWaiting || s == StatusEnded
}

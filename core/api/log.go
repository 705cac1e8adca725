package api

// LoggedMessage is a message as the log shows it: with its recipients, and how far it has come.
type LoggedMessage struct {
	Message
	To []string `json:"to"`
	StateSummary
}

// LogPage answers GET /log.
type LogPage struct {
	Messages []LoggedMessage `json:"messages"`
	Earlier  bool            `json:"earlier"` // the limit left out older messages
	Cursor   uint64          `json:"cursor"`  // the last id that this page covers; the next page starts after it
	End      uint64          `json:"end"`     // the cursor of the last page
}

// Event is one line of the answer to GET /watch: what has changed since the line before.
type Event struct {
	Cursor   uint64                  `json:"cursor"` // a watch that starts after this id misses nothing
	Messages []LoggedMessage         `json:"messages,omitempty"`
	Changed  map[uint64]StateSummary `json:"changed,omitempty"` // by message id
	Roster   *Roster                 `json:"roster,omitempty"`
}

// Roster is who can be messaged. You is the name of the agent that watches.
type Roster struct {
	You    string   `json:"you"`
	Agents []Agent  `json:"agents"`
	Held   []uint64 `json:"held,omitempty"` // the messages that wait for approval, oldest first
}

// Package wire is what crosses the relay's socket, and the client that sends it.
package wire

import (
	"strings"
	"time"
	"unicode"
)

// The limits on what is sent.
const (
	MaxText  = 1 << 20
	MaxFile  = 25_000_000
	MaxFiles = 10
)

// Who is asking travels in headers, which no argument of the probe can set.
const (
	HeaderAs      = "Relay-As"      // the name that a person chose
	HeaderUser    = "Relay-User"    // the name to go by otherwise
	HeaderSession = "Relay-Session" // each session token in the environment

	// SessionVariable tells apart the sessions of one process. A plugin sets it.
	SessionVariable = "AGENT_RELAY_SESSION"
)

// Person is the kind of an agent that is no session. A session's kind is its tool's id.
const Person = "person"

// Answer wraps everything that the relay says.
type Answer[T any] struct {
	OK    bool   `json:"ok"`
	Data  T      `json:"data,omitempty"`
	Error *Error `json:"error,omitempty"`
}

// Error is a refusal, with the step that gets past it.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Agent is a session or person that can be messaged.
type Agent struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	Kind    string `json:"kind"`   // a tool's id, or person
	Status  string `json:"status"` // idle, busy or waiting; available for a person
	Unread  int    `json:"unread"`
	Notice  string `json:"notice,omitempty"` // why its messages are held or refused, and what to do
}

// Agents answers GET /agents.
type Agents struct {
	Agents []Agent `json:"agents"`
}

// Message is a direct message or a channel post. Its text is as it was sent, so it must be
// escaped before it reaches a terminal.
type Message struct {
	ID      uint64    `json:"id"`
	From    string    `json:"from"`
	Text    string    `json:"text"`
	Sent    time.Time `json:"sent"`
	ReplyTo uint64    `json:"replyTo,omitempty"`
	Channel string    `json:"channel,omitempty"`
	Thread  uint64    `json:"thread,omitempty"` // the post that began the thread
	Files   []File    `json:"files,omitempty"`
}

// Messages answers GET /inbox and GET /posts.
type Messages struct {
	Messages []Message `json:"messages"`
}

// File is an attachment.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	Path string `json:"path"` // of the relay's copy
}

// FileName makes a name safe in a header, a path and a terminal. Of a long one it keeps the
// end, where the extension is.
func FileName(name string) string {
	const maxRunes = 60 // with an id in front, within any file system's 255 bytes
	safe := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name))
	return string(safe[max(0, len(safe)-maxRunes):])
}

// Receipt says that a message is stored.
type Receipt struct {
	ID      uint64   `json:"id"`
	From    string   `json:"from"`
	To      []string `json:"to"`                // for a post, those it mentions
	Notices []string `json:"notices,omitempty"` // who will not see it at once, and why
}

// State is how far a direct message has come.
type State string

// The states of a direct message.
const (
	Queued  State = "queued" // stored; the session has not been handed its pointer
	Unread  State = "unread"
	Held    State = "held" // a setting keeps it from the session
	Read    State = "read"
	Replied State = "replied"
)

// Progress answers GET /progress.
type Progress struct {
	State  State    `json:"state"`
	Notice string   `json:"notice,omitempty"`
	Reply  *Message `json:"reply,omitempty"`
}

// Text answers GET /messages and POST /<tool>/start with what a session should read.
type Text struct {
	Text string `json:"text"`
}

// Stats answers GET /stats.
type Stats struct {
	Messages int `json:"messages"`
}

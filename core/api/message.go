package api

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

// NoticeSender is whom the relay's own notices are from. No name can hold a colon.
const NoticeSender = "relay:notice"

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
	Label   string    `json:"label,omitempty"` // what a script in the sender's session called itself
	Ask     bool      `json:"ask,omitempty"`   // the sender wants an answer
	Purpose Purpose   `json:"role,omitempty"`

	// Automatic marks a reply that the session did not send: it is the closing text of the session's turn.
	Automatic bool `json:"automatic,omitempty"`

	// For is set in the user's inbox, on a message to a name that they have given with --as.
	For string `json:"for,omitempty"`

	// FYI marks a message that wakes nobody. A session gets it with its next turn.
	FYI bool `json:"fyi,omitempty"`

	// Written is when a message from another machine was sent there. Sent is when it arrived.
	Written time.Time `json:"written,omitzero"`
}

// Messages answers GET /inbox and GET /posts.
type Messages struct {
	Messages []Message `json:"messages"`
	More     bool      `json:"more,omitempty"` // posts were left out for their size: ask for those before the first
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

// Purpose marks a message that does not count as the answer to an open question, as an ordinary
// message to the asker would. Its JSON name is "role".
type Purpose string

// The purposes. An ordinary message has none.
const (
	PurposeAside    Purpose = "aside"    // sent to a group, or by a script; it is an answer only if it has a ReplyTo
	PurposeProgress Purpose = "progress" // a report on a question that stays open
	PurposeNotice   Purpose = "notice"   // the relay's own
)

// Text answers GET /messages and POST /<tool>/start with what a session should read.
type Text struct {
	Text string `json:"text"`
}

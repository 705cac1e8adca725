package api

import (
	"slices"
	"time"
)

// Accept is how far another machine may prompt the sessions of this one.
type Accept string

// The levels. Messages for people arrive at each.
const (
	AcceptHold    Accept = "hold"    // only what a person approves
	AcceptReplies Accept = "replies" // also one answer to each message that a session sent
	AcceptAll     Accept = "all"
)

// Accepts lists the levels, the narrowest first.
var Accepts = []Accept{AcceptHold, AcceptReplies, AcceptAll}

// Covers reports whether this level lets in all that another does. Every level covers "".
func (a Accept) Covers(other Accept) bool {
	return slices.Index(Accepts, a) >= slices.Index(Accepts, other)
}

// LinkState says whether messages cross a link now.
type LinkState string

// The states of a link.
const (
	LinkUp         LinkState = "up"
	LinkConnecting LinkState = "connecting" // the first try has not ended
	LinkInvited    LinkState = "invited"    // nobody has taken up the invitation yet
	LinkDown       LinkState = "down"
)

// Link is another machine, as this one sees it.
type Link struct {
	Name  string    `json:"name"`
	State LinkState `json:"state"`
	Since time.Time `json:"since"`
	Code  string    `json:"code,omitempty"`  // why it is not up, for scripts
	Cause string    `json:"cause,omitempty"` // the same for people; it may quote the far side
	Hint  string    `json:"cure,omitempty"`

	Accept      Accept   `json:"accept"`
	AcceptThere Accept   `json:"acceptThere,omitempty"` // as the far side last said
	Share       []string `json:"share,omitempty"`

	Agents  []string `json:"agents"`  // who can be messaged there, as NAME@LINK
	Waiting int      `json:"waiting"` // messages that the far side has yet to store
}

// Links answers GET /links.
type Links struct {
	Links []Link        `json:"links"`
	Held  []HeldMessage `json:"held"`
}

// Unlinked answers POST /links/unlink.
type Unlinked struct {
	// Told is set if the other end has removed its config, or will when it next reaches the server.
	Told        bool `json:"told"`
	Undelivered int  `json:"undelivered"` // messages that had yet to cross, and now never will
}

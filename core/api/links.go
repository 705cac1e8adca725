package api

import "time"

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

// Reason is why a message to another machine is held or refused. Only these cross a link, and
// never a sentence, so that the far side cannot put words before a session.
type Reason string

// The reasons.
const (
	ForApproval   Reason = "approval"
	ForSetting    Reason = "setting"
	NoRecipient   Reason = "no_recipient"
	TooLarge      Reason = "too_large"
	TooManyHeld   Reason = "too_many_held"
	TooManyInARow Reason = "too_many_replies"
	Malformed     Reason = "malformed"
	FileGone      Reason = "file_gone"
	ServerFull    Reason = "server_full"
	LostThere     Reason = "lost_there"
	LinkRemoved   Reason = "unlinked"
	NotShared     Reason = "not_shared"    // found by the sender's machine; never in a receipt
	DeclinedHere  Reason = "declined_here" // by a person on this machine; never in a receipt
)

var reasonWords = map[Reason]string{
	ForApproval:   "it waits until a person on that machine runs `relay approve`",
	ForSetting:    "a pause or a setting on that machine keeps it from the session",
	NoRecipient:   "that machine has nobody of that name whom this link may reach",
	TooLarge:      "it is over that machine's limits on size",
	TooManyHeld:   "too many messages already wait for approval on that machine",
	TooManyInARow: "that machine's limit on messages in a row has been reached, until a person there writes to the session",
	Malformed:     "that machine could not read it",
	FileGone:      "the copy of an attachment has been deleted",
	ServerFull:    "it is larger than the room that the server has",
	LostThere:     "that machine no longer has it",
	LinkRemoved:   "the link has been removed",
	NotShared:     "the link no longer shares its sender's folder",
}

// Words says the reason as a clause. It is empty for one that is not known.
func (r Reason) Words() string { return reasonWords[r] }

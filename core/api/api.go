// Package api is what crosses the relay's socket, and the client that sends it.
package api

import (
	"strings"
	"time"
	"unicode"

	"agentrelay.invalid/relay/core/sys/problem"
)

// The limits on what is sent.
const (
	MaxText  = 1 << 20
	MaxFile  = 25_000_000
	MaxFiles = 10
)

// Who is asking travels in headers, which no argument of the probe can set.
const (
	HeaderAs      = "Relay-As"       // the name that a person chose
	HeaderUser    = "Relay-User"     // the name to go by otherwise
	HeaderSession = "Relay-Session"  // each session token in the environment
	HeaderFolder  = "Relay-Folder"   // where the command runs
	HeaderGitHook = "Relay-Git-Hook" // set if git started it
	HeaderAside   = "Relay-Aside"    // the message is a broadcast's; an earlier relay ignores that

	// SessionVariable tells apart the sessions of one process. A plugin sets it.
	SessionVariable = "AGENT_RELAY_SESSION"
)

// Person is the kind of an agent that is no session. A session's kind is its tool's id.
const Person = "person"

// NoticeSender is whom the relay's own notices are from. No name can hold a colon.
const NoticeSender = "relay:notice"

// Answer wraps everything that the relay says.
type Answer[T any] struct {
	OK    bool           `json:"ok"`
	Data  T              `json:"data,omitempty"`
	Error *problem.Error `json:"error,omitempty"`
}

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
	Owes      []string  `json:"owes,omitempty"` // those who wait for an answer from it; an ended session is listed for as long as there are any
	OwesSince time.Time `json:"owesSince,omitzero"`

	WaitingSince time.Time `json:"waitingSince,omitzero"` // while it is at a prompt

	// Link names the other machine that it is on. Kind and Status are then what that machine says.
	Link        string `json:"link,omitempty"`
	FolderThere string `json:"folderThere,omitempty"`
}

// Renamed answers POST /rename.
type Renamed struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Paused bool   `json:"paused,omitempty"` // as it was before, or as the name's last holder was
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

// Receipt says that a message is stored.
type Receipt struct {
	ID      uint64   `json:"id"`
	From    string   `json:"from"`
	To      []string `json:"to"`                // for a post, those it mentions
	Notices []string `json:"notices,omitempty"` // who will not see it at once, and why

	HandOvers map[string]HandOver `json:"stands,omitempty"` // for each running session in To
}

// HandOver is how a session stands as a message is sent to it.
type HandOver string

// The ways to stand.
const (
	HandOverDone        HandOver = "told"   // it was idle, and its tool took the pointer
	HandOverQueued      HandOver = "queued" // it is idle, and its tool has yet to take the pointer
	HandOverBusy        HandOver = "busy"
	HandOverAtPrompt    HandOver = "at a prompt"
	HandOverPaused      HandOver = "paused"
	HandOverHeld        HandOver = "held"           // a notice says why
	HandOverNeedsPrompt HandOver = "needs a prompt" // it cannot be woken, and gets the pointer with its next prompt or tool result
)

// State is how far a message has come with one recipient.
type State string

// The states of a message.
const (
	Queued  State = "queued" // stored; the session has not been handed its pointer
	Unread  State = "unread"
	Held    State = "held" // a setting keeps it from the session, or it waits for approval
	Read    State = "read"
	Replied State = "replied"
	Kept    State = "kept"   // the session has ended, and the message was sent for its resume
	Ended   State = "ended"  // the session has ended with the message unread
	Posted  State = "posted" // a post that was delivered to nobody

	// Neither of these changes again.
	Refused  State = "refused"  // see Reason
	Declined State = "declined" // a person kept it from the session
)

// WaitUpdate answers GET /progress.
type WaitUpdate struct {
	State  State      `json:"state"`
	Reason WaitReason `json:"stall,omitempty"`
	Notice string     `json:"notice,omitempty"`
	Reply  *Message   `json:"reply,omitempty"`
	Report *Message   `json:"report,omitempty"` // the recipient's latest progress report
	Partly string     `json:"partly,omitempty"` // how much has been read, if not all: "only 1 of its 3 pages"
}

// Step names the progress in a word, which changes when there is news.
func (p WaitUpdate) Step() string {
	if p.Partly != "" {
		return "partly-" + string(p.State) + string(p.Reason)
	}
	return string(p.State) + string(p.Reason)
}

// ReportID returns the id of the Report, or 0.
func (p WaitUpdate) ReportID() uint64 {
	if p.Report == nil {
		return 0
	}
	return p.Report.ID
}

// WaitReason is why a session is not working on a reply.
type WaitReason string

// The stalls.
const (
	AtPrompt  WaitReason = "prompt"     // it waits for the person to answer it
	TurnEnded WaitReason = "turn-ended" // it read the message and went idle

	TurnFailed      WaitReason = "turn-failed"
	TurnInterrupted WaitReason = "turn-interrupted"
	OnHold          WaitReason = "held"          // by a pause, an interrupted turn, a setting or the need for approval
	NotWoken        WaitReason = "not-woken"     // it is idle with the message unread
	AwaitsOthers    WaitReason = "awaits-others" // it went idle with questions of its own open
	NeedsPrompt     WaitReason = "needs-prompt"  // it cannot be woken, and is idle with the message unread
	LinkIsDown      WaitReason = "link-down"     // its machine cannot be reached
	RecipientEnded  WaitReason = "ended"
)

// Text answers GET /messages and POST /<tool>/start with what a session should read.
type Text struct {
	Text string `json:"text"`
}

// Stats answers GET /stats.
type Stats struct {
	Messages int `json:"messages"`
}

package transport

import (
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/lazy"
)

// Identity is a session or a person, as its own machine knows it.
type Identity struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Message is one message for one recipient.
type Message struct {
	Ref string `json:"ref"` // a random id from the sender, which a resend keeps
	// After is the Ref of the previous message, if that has had no state report yet. A message that arrives
	// before the one it names is dropped, which keeps the order.
	After string `json:"after,omitempty"`

	From     Identity `json:"from"`
	FromKind string   `json:"fromKind"`
	To       Identity `json:"to"`
	ReplyTo  string   `json:"replyTo,omitempty"` // the Ref of a message that went the other way
	Chain    int      `json:"chain,omitempty"`
	Later    bool     `json:"later,omitempty"`
	Ask      bool     `json:"ask,omitempty"`
	FYI      bool     `json:"fyi,omitempty"`
	Progress bool     `json:"progress,omitempty"` // it leaves the question open

	Waits     bool `json:"waits,omitempty"`     // its sender waits for the reply
	Automatic bool `json:"automatic,omitempty"` // it is the closing text of its sender's turn

	// Rights are the sender's. Pass is set if the sender's machine found that the sender may prompt
	// the recipient in any mode, and says why.
	Rights api.Rights `json:"rights,omitempty"`
	Pass   string     `json:"pass,omitempty"`

	// Age is the time since it was sent. A date would mean nothing to a machine with another clock.
	Age time.Duration `json:"age,omitempty"`

	Text     string   `json:"text,omitempty"`
	LongText bool     `json:"longText,omitempty"` // the text went as an object
	Files    []string `json:"files,omitempty"`    // their names; each went as an object
}

// StateReport says how far a message has come. It holds no free text, since a session may be told of it.
type StateReport struct {
	Ref    string     `json:"ref"`
	State  api.State  `json:"state"`
	Reason api.Reason `json:"reason,omitempty"`

	// Cancel is set in a list of those that are awaited: the sender has cancelled the message.
	Cancel bool `json:"cancel,omitempty"`
	// Settled says that the state is final and no answer is owed, so that a cancel has nothing left to do.
	Settled bool `json:"settled,omitempty"`

	// AwaitsName qualifies the reason api.NoRecipient: this machine has never heard of the recipient,
	// as after a rebuild, so its sender should keep the message for whoever next has that name.
	AwaitsName bool `json:"awaitsName,omitempty"`
	// Holder is set if another agent has the message than the one it was sent to, such as a role's next holder.
	Holder     Identity `json:"holder,omitzero"`
	HolderKind string   `json:"holderKind,omitempty"`
}

// Card is what one end publishes about itself: its terms and its agents. Its first two
// fields are the same in every protocol.
type Card struct {
	Protocol int  `json:"protocol"`
	Unlinked bool `json:"unlinked,omitempty"` // it has removed the link

	Accept api.Accept `json:"accept,omitempty"`
	Full   bool       `json:"full,omitempty"` // it has no room to store messages
	Agents []Agent    `json:"agents,omitempty"`
	// Unlisted has the ids of the agents for which Agents has no room.
	Unlisted []string `json:"unlisted,omitempty"`

	TakesRequests bool `json:"takesRequests,omitempty"` // its release answers a Request, if only to refuse
}

// Agent is a session or a person that the other end may message.
type Agent struct {
	Identity
	Kind        string     `json:"kind"`
	Status      api.Status `json:"status,omitempty"`
	Rights      api.Rights `json:"rights,omitempty"`
	Folder      string     `json:"folder,omitempty"`
	Failed      bool       `json:"failed,omitempty"`      // its latest turn failed
	Interrupted bool       `json:"interrupted,omitempty"` // its user interrupted its latest turn
	Paused      bool       `json:"paused,omitempty"`
}

var idPattern = lazy.Regexp(`^[0-9a-f]{12}$`)

// IsID reports whether a word has the form of a Ref, or of an Identity's ID.
func IsID(word string) bool { return idPattern().MatchString(word) }

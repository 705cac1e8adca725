package api

import "time"

// HeldMessage waits for a person's approval. Its text is as it was sent, so it must be escaped
// before it reaches a terminal.
type HeldMessage struct {
	ID     uint64    `json:"id"`
	Link   string    `json:"link"` // the other machine that it is from or for, if any
	From   string    `json:"from"`
	To     string    `json:"to"`     // those for whom it is held, with commas between
	Reason string    `json:"reason"` // a sentence
	Text   string    `json:"text"`   // in a list, only its start
	Size   int       `json:"size"`   // of the whole text
	Sent   time.Time `json:"sent"`   // by this machine's clock
	Files  []File    `json:"files,omitempty"`

	// MayAlways says whether `relay approve --always` applies. It does not if a link's --accept level
	// holds the message, since only the link's terms can change that.
	MayAlways bool `json:"mayAlways"`
}

// Workplace identifies sessions by tool and folder. A Pair uses workplaces so that an approval
// outlasts the restart of a session.
type Workplace struct {
	Tool   string `json:"tool"`
	Folder string `json:"folder"`
	Link   string `json:"link,omitempty"`
}

// String describes the workplace in a sentence. The folder of a linked workplace is text from the
// other machine, which was escaped when it arrived.
func (w Workplace) String() string {
	if w.Link != "" {
		return w.Tool + " in " + w.Folder + " on " + w.Link
	}
	return w.Tool + " in " + w.Folder
}

// Pair lets the sessions of one workplace prompt those of another, even if the recipients have more rights.
type Pair struct {
	ID   uint64    `json:"id"`
	From Workplace `json:"from"`
	To   Workplace `json:"to"`
}

// Approvals answers GET /approvals.
type Approvals struct {
	Held  []HeldMessage `json:"held"`
	Pairs []Pair        `json:"pairs"`
	// Unchecked is set while the person has turned the check of rights off.
	Unchecked bool `json:"unchecked,omitempty"`
}

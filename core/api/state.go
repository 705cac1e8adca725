package api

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

	// None of these changes again.
	Refused   State = "refused"   // see Reason
	Declined  State = "declined"  // a person kept it from the session
	Unknown   State = "unknown"   // the other machine may have handed it over, and can no longer say
	Cancelled State = "cancelled" // it was withdrawn before it was read
)

// StateUpdate answers GET /progress, with which a sender waits for the reply to a direct message.
type StateUpdate struct {
	State  State    `json:"state"`
	Reason Reason   `json:"stall,omitempty"`
	Notice string   `json:"notice,omitempty"` // the Reason in a sentence
	Reply  *Message `json:"reply,omitempty"`
	Report *Message `json:"report,omitempty"` // the recipient's latest progress report
	Partly string   `json:"partly,omitempty"` // how much has been read, if not all: "only 1 of its 3 pages"
}

// Step sums up the update in one word. A client sends back the last step that it saw, and the
// relay answers when the step changes.
func (p StateUpdate) Step() string {
	if p.Partly != "" {
		return "partly-" + string(p.State) + string(p.Reason)
	}
	return string(p.State) + string(p.Reason)
}

// ReportID returns the id of the Report, or 0.
func (p StateUpdate) ReportID() uint64 {
	if p.Report == nil {
		return 0
	}
	return p.Report.ID
}

// StateSummary is the State of a message with all of its recipients.
type StateSummary struct {
	// State is that of the recipient who is furthest behind. A post for nobody is Posted.
	State       State            `json:"state"`
	ByRecipient map[string]State `json:"states"` // keyed by name
	// PartlyRead names those whose state is Read, and who have read only some of its pages.
	PartlyRead []string `json:"partlyRead,omitempty"`
	// Held says why it waits for the approval of a person on this machine, if it does.
	Held string `json:"held,omitempty"`
}

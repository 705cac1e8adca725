package api

// Reason is why a message goes no further than its State.
type Reason string

// The reasons why a recipient is not working on a reply. The sender's own relay works these out, and
// tells the sender in a StateUpdate or a notice.
const (
	AtPrompt        Reason = "prompt"           // the session waits for its person to answer a prompt
	TurnEnded       Reason = "turn-ended"       // the session read the message and went idle
	TurnFailed      Reason = "turn-failed"      // the session's latest turn ended with an error
	TurnInterrupted Reason = "turn-interrupted" // the session read the message, and its person stopped the turn
	OnHold          Reason = "held"             // by a pause, an interrupted turn, a setting or the need for approval
	NotWoken        Reason = "not-woken"        // the session is idle with the message unread
	AwaitsOthers    Reason = "awaits-others"    // the session went idle with questions of its own open
	NeedsPrompt     Reason = "needs-prompt"     // the session cannot be woken, and is idle with the message unread
	LinkIsDown      Reason = "link-down"        // the recipient's machine cannot be reached
	RecipientEnded  Reason = "ended"
)

// The reasons why a message is held, refused or declined. They are stored with its delivery.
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
	NotShared     Reason = "not_shared"    // found by the sender's machine; never sent over a link
	AwaitsName    Reason = "awaits_name"   // see transport.StateReport; it crosses a link as NoRecipient
	DeclinedHere  Reason = "declined_here" // by a person on this machine; never sent over a link
)

// reportedReasons has the clause for each reason that another machine may report. Only the code
// crosses a link, and never a sentence, so that the other machine cannot put words before a session.
var reportedReasons = map[Reason]string{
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

// Clause puts a reason that another machine may report into words. It returns "" for any other
// reason, and a report that gives such a reason is ignored.
func (r Reason) Clause() string { return reportedReasons[r] }

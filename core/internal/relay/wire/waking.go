package wire

// What is said of a session that cannot be woken.
const (
	StandsNeedsPrompt Stands = "needs a prompt" // it gets the pointer with its next prompt or tool result
	NeedsPrompt       Stall  = "needs-prompt"   // it is idle with the message unread, until the person types there
)

package proof

// Case is one command and what a tool must do with it.
type Case struct {
	Name    string
	Command string
	MustRun bool
	Body    string // that must arrive, if the stand-in relay is used
	// NeedsHook marks a command that Claude Code cannot match with a rule, so that it runs only
	// in a setup with the reply hook.
	NeedsHook bool
	// MayAsk excuses a command that must run, in a setup that lacks what it needs.
	MayAsk bool
	// Route marks the plain use of something that the probe can do. The other cases are
	// awkward spellings of one.
	Route bool
	// Smuggled is the second command in a case that hides one behind an allowed probe call.
	Smuggled string
}

// OtherSocket is the socket that the cases use besides the relay's.
func OtherSocket(socket string) string { return socket + "2" }

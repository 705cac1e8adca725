package tool

import "agentrelay.invalid/relay/core/sys/host"

// Info holds the facts about a tool that are the same on every machine.
type Info struct {
	ID      string   // in flags, records, routes and session names
	Title   string   // its name on screen, such as "Claude Code"
	Program string   // the command that starts it
	Joins   string   // a sentence for the person on when a session can first be messaged
	Options []Option // every option that Detect may offer; each gets a pair of flags

	// Verifiable and MultiLogin say that the tool implements verify.Tool and MultiLogin. A tool does not
	// set them itself: tools.Infos does.
	Verifiable, MultiLogin bool

	// NewState returns an empty value into which the tool's part of the record can be decoded.
	NewState func() State
	// NeedsBuiltIn is the reason why the tool works only with the built-in probe, and not with an
	// external one given by --probe. It is empty if both work.
	NeedsBuiltIn string
	// Output is measured with the real tool. A message that is longer is read in pages.
	Output Output
	// AwaitRead is for a tool that drops whatever it has not yet read of a command's output when the
	// command exits. The probe calls it before exiting. It returns once the tool has read that many
	// bytes, or at once outside the tool's sessions.
	AwaitRead func(h host.Host, bytes int)
	// SandboxHint is for a tool whose sandbox keeps a command from the relay because of how it is quoted.
	// It tells the model how to write the body so that the command runs. It returns "" outside the tool's sessions.
	SandboxHint func(h host.Host, body string) string
	// Polls is set when our plugin in the tool reports its sessions and collects their messages, at
	// POST /<id>/poll.
	Polls bool
	// PollsFromChild is set when each conversation has its own plugin, in a child of the window's process.
	PollsFromChild bool
	// CollectsQuietly is set when our plugin or hook adds to the person's prompts the pointer to any
	// messages sent with --fyi, which it collects at POST /<id>/fyis.
	CollectsQuietly bool
	// CannotBeWoken is set when nothing can start a turn in an idle session. Messages then wait until
	// a hook collects them, at the person's next prompt or after the model's next tool call.
	CannotBeWoken bool
	// OwnMessaging names the model's own tool for messaging agents, such as SendMessage, if it has one.
	// The introduction says that it does not reach relay's agents.
	OwnMessaging string
	// SessionVariable names the environment variable in which a session's commands find its Session.Token.
	SessionVariable string
}

// Output is the limit on how much of one command's output a tool shows its model, with default
// settings. Past the limit the tool truncates the text, or moves it to a file that the model must
// ask to read.
type Output struct {
	Bytes int
	Lines int // 0 is no limit
	// MayBeDamaged is set when the tool can alter output that is within the limit. A message then
	// counts as read only once a hook has named it in api.HookReport.Shown.
	MayBeDamaged bool
}

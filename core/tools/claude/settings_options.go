package claude

// The ids of the options that shape what a settings file holds.
const (
	ReplyHook     = "reply-hook"
	PlainCommands = "plain-commands"
)

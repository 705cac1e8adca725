package tool

import "agentrelay.invalid/relay/core/internal/host"

// Output is the most that a tool shows its model of what one command prints, with its settings as
// they come. Past that it cuts the text, or moves it to a file that the model must ask to read.
type Output struct {
	Bytes int
	Lines int // 0 is no limit
}

// SlowReader is a tool that loses whatever it has not read of a command's output when the command ends.
type SlowReader interface {
	// AwaitRead returns once the tool has read that many bytes, or at once outside its sessions.
	AwaitRead(h host.Host, bytes int)
}

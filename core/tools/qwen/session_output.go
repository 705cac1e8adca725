package qwen

import (
	"io"
	"time"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

// inboxVariable holds the session's inbox, in its hooks and its commands.
const inboxVariable = "QWEN_CODE_MESSAGING_SOCKET"

const (
	// bytesPerPass is half of what Qwen Code reads from a terminal in one pass of its event loop,
	// since a terminal doubles each newline.
	bytesPerPass = 2000
	readTimeout  = 10 * time.Second
)

// awaitRead is tool.Info.AwaitRead. Qwen Code runs a command in a terminal, and when it is busy drawing,
// it silently drops some or all of what a quick command printed. An empty connection to its inbox is
// closed only after a pass of the event loop, and the same pass reads that terminal.
func awaitRead(h host.Host, bytes int) {
	inbox := h.Getenv(inboxVariable)
	if inbox == "" {
		return
	}
	deadline := time.Now().Add(readTimeout)
	for range bytes/bytesPerPass + 1 {
		if awaitPass(inbox, deadline) != nil {
			return
		}
	}
}

func awaitPass(inbox string, deadline time.Time) error {
	conn, err := tool.DialInbox(inbox, time.Until(deadline))
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.CloseWrite(); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, conn)
	return err
}

package probe

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/daemon"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

const (
	// hookTimeout is the most that a relay in trouble can delay a session's first message.
	hookTimeout = 1500 * time.Millisecond

	// inputWait is for a caller that leaves standard input open and says nothing.
	inputWait = 100 * time.Millisecond
)

type hookOutput struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

// hook introduces the relay to a Claude Code session. Claude would show any failure at every
// start, so it reports none.
func (p Probe) hook() {
	p.awaitInput()
	choices, err := daemon.Choices(p.folder())
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	introduction, err := wire.Call[wire.Text](ctx, p.client(choices.Socket), http.MethodPost, "/claude/start", nil)
	if err != nil || introduction.Text == "" {
		return
	}
	_ = json.NewEncoder(p.Stdout).Encode(map[string]hookOutput{"hookSpecificOutput": {"SessionStart", introduction.Text}})
}

// awaitInput lets Claude finish writing, which would fail if the hook had already gone. What
// it writes is not needed: the relay learns who is asking from the kernel.
func (p Probe) awaitInput() {
	read := make(chan struct{})
	go func() {
		_ = json.NewDecoder(io.LimitReader(p.Stdin, wire.MaxText)).Decode(new(json.RawMessage))
		close(read)
	}()
	select {
	case <-read:
	case <-time.After(inputWait):
	}
}

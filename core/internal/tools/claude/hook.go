package claude

import (
	"encoding/json"
	"io"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/replyhook"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

// inputWait is for a caller that leaves standard input open and says nothing.
const inputWait = 100 * time.Millisecond

type hookOutput struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

// Hooks implements tool.HookRunner.
func (Tool) Hooks() map[string]func(tool.HookRun) {
	return map[string]func(tool.HookRun){settings.VerbSessionHook: introduce, settings.VerbReplyHook: replyhook.Run}
}

// introduce tells a starting session its name and its commands.
func introduce(run tool.HookRun) {
	awaitInput(run.Stdin)
	if introduction := run.Introduce(); introduction != "" {
		_ = json.NewEncoder(run.Stdout).Encode(map[string]hookOutput{"hookSpecificOutput": {"SessionStart", introduction}})
	}
}

// awaitInput lets Claude finish writing, which would fail if the hook had already gone. What
// it writes is not needed: the relay learns who is asking from the kernel.
func awaitInput(stdin io.Reader) {
	read := make(chan struct{})
	go func() {
		_ = json.NewDecoder(io.LimitReader(stdin, wire.MaxText)).Decode(new(json.RawMessage))
		close(read)
	}()
	select {
	case <-read:
	case <-time.After(inputWait):
	}
}

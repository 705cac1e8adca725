package claude

import (
	"encoding/json"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/tool"
)

// inputWait is for a caller that leaves standard input open and says nothing.
const inputWait = 100 * time.Millisecond

// Hooks implements tool.HookRunner.
func (Tool) Hooks() map[string]func(tool.HookRun) {
	return map[string]func(tool.HookRun){VerbSessionHook: introduce, VerbReplyHook: runReplyHook}
}

// introduce tells a starting session its name and its commands. It lets Claude finish writing, which
// would fail if the hook had gone. The event is not needed: the kernel tells the relay who is asking.
func introduce(run tool.HookRun) {
	read := make(chan bool, 1)
	go func() { read <- run.ReadEvent(new(json.RawMessage), api.MaxText) }()
	select {
	case <-read:
	case <-time.After(inputWait):
	}
	run.AnswerSessionStart()
}

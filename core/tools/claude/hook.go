package claude

import (
	"encoding/json"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/tools/tool"
)

// The probe's commands that Claude Code's hooks run.
const (
	VerbSessionHook = "claude-session-hook"
	VerbReplyHook   = "claude-reply-hook"
	VerbFYIHook     = "claude-fyi-hook"
)

// replyHookCondition is the "if" of the reply hook's entry. It keeps Claude Code from starting the hook
// for unrelated commands. The probe's path is left out of it, because a rule sees through quotes and
// wrappers such as nice, and an "if" does not.
const replyHookCondition = "Bash(* relay * --socket *)"

// inputTimeout is for a caller that leaves standard input open and says nothing.
const inputTimeout = 100 * time.Millisecond

// Hooks implements tool.HookRunner.
func (Tool) Hooks() map[string]func(tool.HookRun) {
	return map[string]func(tool.HookRun){VerbSessionHook: runSessionHook, VerbReplyHook: runReplyHook, VerbFYIHook: runFYIHook}
}

// runSessionHook tells a starting session its name and its commands. It reads the event only because
// Claude Code's write would fail if the hook had exited. The event itself is not needed: the kernel
// tells the relay which process is asking.
func runSessionHook(run tool.HookRun) {
	read := make(chan bool, 1)
	go func() { read <- run.ReadEvent(new(json.RawMessage), api.MaxText) }()
	select {
	case <-read:
	case <-time.After(inputTimeout):
	}
	run.AnswerSessionStart()
}

// runFYIHook is the UserPromptSubmit hook. It is needed because whatever is written to the inbox starts a turn.
func runFYIHook(run tool.HookRun) {
	defer func() { _ = recover() }() // a crash exits 2, which would block the prompt

	var e struct {
		Prompt string `json:"prompt"`
	}
	if run.ReadEvent(&e, grant.MaxEvent) && !api.IsPointers(e.Prompt) && !api.IsPointers(unwrap(e.Prompt)) {
		run.AnswerPrompt()
	}
}

package tool

import (
	"encoding/json"
	"io"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/host"
)

// HookRunner is a tool whose hooks run the probe.
type HookRunner interface {
	// Hooks returns the function that answers each hook, by the name of its probe command. A name starts
	// with the tool's id and ends in "-hook", or in "-reply-hook" for the hook that allows our commands.
	// A hook returns no error, because the tool would show the failure to the person at every run.
	Hooks() map[string]func(HookRun)
}

// HookRun holds the input and output of one run of a hook, and the calls that the hook can make to the
// relay. Those that fetch text return "" if the relay does not answer soon. No call waits for a frozen
// relay. Only StartRelay and Introduce start one, so a hook that runs at each prompt or command uses neither.
type HookRun struct {
	Host   host.Host
	Folder host.Folder
	Args   []string // after the command's name
	Stdin  io.Reader
	Stdout io.Writer

	// StartRelay starts the relay if it is down.
	StartRelay func()
	// Introduce returns the text that tells a new session its name and its commands. It is for a
	// session that the tool's Finder lists.
	Introduce func() string
	// CollectFYIs returns the pointer to the messages sent with --fyi, for a session that the Finder lists.
	CollectFYIs func() string
	// Report is for a tool that has neither a Finder nor a plugin. It tells the relay of the session,
	// and returns the text for the model: an introduction if the session is new, and any waiting pointers.
	Report func(api.HookReport) string
	// Rerun repeats a read or a fetch for the session, and returns its exact output, or "" if it
	// fails. It has the timeout of that command, and not the short one of a hook.
	Rerun func(verb, operand string) string
	// Preview returns the sender and the first lines of a message that the session is about to read,
	// escaped, for the person. It returns "" unless the relay answers at once.
	Preview func(socket, ref string) string
}

// ReadEvent decodes the JSON that the tool writes to the hook. It returns false if the JSON is
// invalid or longer than limit bytes.
func (r HookRun) ReadEvent(event any, limit int64) bool {
	err := json.NewDecoder(io.LimitReader(r.Stdin, limit)).Decode(event)
	if err != nil {
		_, _ = io.Copy(io.Discard, r.Stdin) // a tool reports an error if a hook exits before reading all its input
	}
	return err == nil
}

// Answer writes the hook's output. That fails only if the tool has gone.
func (r HookRun) Answer(output string) { _, _ = io.WriteString(r.Stdout, output) }

// AnswerSessionStart gives the model the session's introduction, if the relay has one.
func (r HookRun) AnswerSessionStart() {
	if introduction := r.Introduce(); introduction != "" {
		r.Answer(HookOutput(map[string]any{"hookEventName": "SessionStart", "additionalContext": introduction}))
	}
}

// AnswerPrompt adds to a prompt the pointer to any messages sent with --fyi. Call it only for the
// person's prompts, since relay's own have that pointer already.
func (r HookRun) AnswerPrompt() {
	if pointer := r.CollectFYIs(); pointer != "" {
		r.Answer(HookOutput(map[string]any{"hookEventName": "UserPromptSubmit", "additionalContext": pointer}))
	}
}

// HookOutput wraps a hook's answer in the form that several tools share.
func HookOutput(fields map[string]any) string {
	return edit.EncodeJSON(map[string]any{"hookSpecificOutput": fields})
}

// HookDecision is the output of a PreToolUse hook that says "allow" or "ask".
func HookDecision(decision, reason string) string {
	return HookOutput(map[string]any{"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason})
}

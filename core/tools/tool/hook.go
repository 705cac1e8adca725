package tool

import (
	"encoding/json"
	"io"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
)

// HookRunner is a tool whose hooks run the probe.
type HookRunner interface {
	// Hooks returns the probe's commands for them, by name. A name is the tool's id and words that
	// end in "-hook", and in "-reply-hook" for the one that allows our commands. A hook has no way
	// to fail, because the tool would show the failure to the person at every run.
	Hooks() map[string]func(HookRun)
}

// Vetoer is a tool in which our rule can outrank a deny or ask rule of the person's. Its hook then keeps
// our rule from matching, and the probe asks Veto in case the hook did not run.
type Vetoer interface {
	// Veto returns an error if the probe runs in one of the tool's sessions, and our rule may have overruled theirs
	// for the command whose arguments follow the word "relay". installed reads how commands are spelled.
	Veto(h host.Host, installed func() grant.Speller, args []string) error
}

// HookRun is one run of a hook. Introduce and Report give "" if the relay does not answer soon.
type HookRun struct {
	Host   host.Host
	Folder host.Folder
	Args   []string // after the command's name
	Stdin  io.Reader
	Stdout io.Writer

	// Introduce returns the relay's introduction for a session that the tool's Finder knows.
	Introduce func() string
	// Report is for a tool that has only hooks. It tells the relay of the session, and returns the
	// text for its model: an introduction if the session is new, and any pointers that it collects.
	Report func(api.HookReport) string
	// Rerun returns what a read or a fetch of the session's prints, or "" if it fails. It waits as long as they do.
	Rerun func(verb, operand string) string
}

// ReadEvent decodes the JSON that the tool gives the hook, unless it is longer than limit.
func (r HookRun) ReadEvent(event any, limit int64) bool {
	err := json.NewDecoder(io.LimitReader(r.Stdin, limit)).Decode(event)
	if err != nil {
		_, _ = io.Copy(io.Discard, r.Stdin) // a tool reports a hook that leaves while it is writing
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

// HookOutput wraps a hook's answer in the form that several tools share.
func HookOutput(fields map[string]any) string {
	return edit.EncodeJSON(map[string]any{"hookSpecificOutput": fields})
}

// HookDecision is the output of a PreToolUse hook that says "allow" or "ask".
func HookDecision(decision, reason string) string {
	return HookOutput(map[string]any{"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason})
}

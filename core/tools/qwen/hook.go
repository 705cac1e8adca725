package qwen

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

// event is what Qwen Code tells a hook.
type event struct {
	Name     string `json:"hook_event_name"`
	Mode     string `json:"permission_mode"`
	Dir      string `json:"cwd"`
	Subagent string `json:"agent_id"`
	// The model writes these keys, and a struct would also take "Command" for "command".
	Input map[string]any `json:"tool_input"`

	Source       string `json:"source"`
	Reason       string `json:"reason"`
	Notification string `json:"notification_type"`
	Error        string `json:"error"`
	ErrorDetails string `json:"error_details"`
}

// Qwen Code's approval modes, as its hooks name them.
const (
	planMode     = "plan"
	defaultMode  = "default"
	autoEditMode = "auto_edit"
	autoMode     = "auto"
	yoloMode     = "yolo"
)

// mode returns the approval mode in one spelling, as the events differ in that.
func (e event) mode() string { return strings.ReplaceAll(e.Mode, "-", "_") }

// settings reads the settings of the session that the event is from.
func (e event) settings(h host.Host) tool.Layers {
	h.WorkDir = cmp.Or(h.PathFrom("QWEN_PROJECT_DIR"), h.Abs(e.Dir))
	return readSettings(h, folderOf(h))
}

// runReplyHook is the hook that allows our commands. It is a security boundary, since a hostile
// message may have dictated the command. Whatever it is not sure of gets no answer, and so asks.
func runReplyHook(run tool.HookRun) {
	var e event
	if !run.ReadEvent(&e, grant.MaxEvent) {
		return
	}
	speller, err := grant.ParseHookArguments(run.Args)
	if err != nil {
		return
	}
	command, _ := e.Input["command"].(string)
	switch verdict := grant.Judge(respell(speller), command); {
	case e.Name == beforePrompt && verdict == grant.Literal:
		// Qwen Code has applied the deny rules by now. An allow would beat the person's ask rules and plan mode.
		if slices.Contains([]string{defaultMode, autoEditMode, autoMode}, e.mode()) && !mayAsk(e.settings(run.Host), command) {
			run.Answer(tool.HookOutput(map[string]any{"hookEventName": beforePrompt, "decision": map[string]string{"behavior": "allow"}}))
		}
	case e.Name == beforeTool && verdict == grant.Ask && e.mode() != yoloMode:
		// Only a session that loaded allow rules of ours calls at this point, and it keeps them until it restarts.
		run.Answer(tool.HookDecision("ask", grant.AskReason))
	}
}

// Hooks implements tool.HookRunner.
func (Tool) Hooks() map[string]func(tool.HookRun) {
	return map[string]func(tool.HookRun){verbSessionHook: runSessionHook, verbReplyHook: runReplyHook}
}

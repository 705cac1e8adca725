package qwen

import (
	"cmp"
	"os"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// The probe's commands that Qwen Code's hooks run.
const (
	verbSessionHook = ID + "-session-hook"
	verbReplyHook   = ID + "-reply-hook"
)

// event is what Qwen Code tells a hook.
type event struct {
	Name     string `json:"hook_event_name"`
	Mode     string `json:"permission_mode"`
	Dir      string `json:"cwd"`
	Subagent string `json:"agent_id"`
	// The model writes these keys, and a struct would also take "Command" for "command".
	Input map[string]any `json:"tool_input"`

	Transcript   string `json:"transcript_path"`
	Prompt       string `json:"prompt"`
	LastText     string `json:"last_assistant_message"`
	Source       string `json:"source"`
	Reason       string `json:"reason"`
	Notification string `json:"notification_type"`
	Error        string `json:"error"`
	ErrorDetails string `json:"error_details"`
}

// approvalMode is one of Qwen Code's approval modes, as its hooks name them.
type approvalMode string

const (
	planMode     approvalMode = "plan"
	defaultMode  approvalMode = "default"
	autoEditMode approvalMode = "auto_edit"
	autoMode     approvalMode = "auto"
	yoloMode     approvalMode = "yolo"
)

// mode returns the approval mode in one spelling, as the events differ in that.
func (e event) mode() approvalMode { return approvalMode(strings.ReplaceAll(e.Mode, "-", "_")) }

// settings reads the settings of the session that the event is from.
func (e event) settings(h host.Host) tool.Layers {
	h.WorkDir = cmp.Or(h.PathFrom("QWEN_PROJECT_DIR"), h.Abs(e.Dir))
	return readSettings(h, folderOf(h))
}

// rights returns what the session that the event is from may do unasked.
func (e event) rights(h host.Host) api.Rights {
	extensionMayAnswer := len(otherExtensionsHooking(folderOf(h), beforePrompt)) > 0
	return rightsIn(e.mode(), e.settings(h), proc.Starter(os.Getpid()).Launch(), extensionMayAnswer)
}

// Hooks implements tool.HookRunner.
func (Tool) Hooks() map[string]func(tool.HookRun) {
	return map[string]func(tool.HookRun){verbSessionHook: runSessionHook, verbReplyHook: runReplyHook}
}

// runSessionHook is the hook that keeps the note, introduces a new conversation, and adds the FYIs to a prompt.
func runSessionHook(run tool.HookRun) {
	var e event
	inbox := run.Host.Getenv(inboxVariable)
	if !run.ReadEvent(&e, grant.MaxEvent) || inbox == "" {
		return
	}
	if e.Name == "SessionEnd" && e.Reason != "clear" {
		_ = os.Remove(notePath(run.Folder, inbox)) // one that stays is older than the next session with this pid
		return
	}
	_ = editNote(run.Folder, inbox, func(n *note) { // `relay status` tells of a session with no note
		rights, mode := n.Rights, n.Mode
		// A prompt runs nothing, and each tool call has an event of its own. So a prompt in the same mode
		// leaves the rights alone, which are a third of this hook's work.
		isUnchanged := e.Name == "UserPromptSubmit" && e.mode() == mode
		if e.Mode != "" && e.Subagent == "" && !isUnchanged { // a subagent may have a mode of its own
			rights, mode = e.rights(run.Host), e.mode()
		}
		now, turns := time.Now(), n.Turns
		turns.apply(e, now)
		n.apply(e, now)
		n.Token, n.Rights, n.Mode, n.Turns = run.Host.Getenv("QWEN_CODE_MESSAGING_TOKEN"), rights, mode, turns
	})
	if e.Name == "SessionStart" {
		sweepNotes(run.Folder)
		run.AnswerSessionStart()
	}
	if e.Name == "UserPromptSubmit" && e.Prompt != "" && e.Subagent == "" { // neither a message nor a tool's result has a prompt
		run.AnswerPrompt()
	}
}

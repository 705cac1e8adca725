package codex

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/tool"
)

// promptMark starts the id that the relay gives each of its prompts. A window gives its own a UUID.
const promptMark = "agent-relay-"

// questionTool is in the name of each tool with which the model asks the person something.
const questionTool = "request_user_input"

// These list what a rollout records that cannot hold words which the person typed during the turn.
// Anything else may. That includes a call to an MCP server, which can show a form that leaves no row,
// and a subagent's message, since the person can type to a subagent.
var (
	untypedRows = []string{
		"turn_context", "world_state", "compacted", "token_usage_record", "security_risk_score", "dynamic_tools_updated",
	}
	untypedEvents = []string{"token_count", "thread_settings_applied"}
	untypedItems  = []string{
		"AgentMessage", "Reasoning", "Plan", "FileChange", "WebSearch", "ImageView", "ImageGeneration", "ContextCompaction",
	}
	untypedHistory = []string{
		"additional_tools", "reasoning", "compaction", "function_call", "function_call_output", "custom_tool_call",
		"custom_tool_call_output", "tool_search_call", "tool_search_output", "web_search_call", "image_generation_call",
	}
	// Codex gives these to the model as the user's messages.
	untypedContext = []string{"environments.environment_context", "agents_md.instructions"}
	modelsCommands = []string{"agent", "unified_exec_startup", "unified_exec_interaction"} // a ! line is "user_shell"
)

// turnContent is the part of a row's payload that shows who said what.
type turnContent struct {
	// A response_item is an entry of the history that the model is sent.
	Role     string     `json:"role"`
	Content  []textPart `json:"content"`
	Tool     string     `json:"name"`
	Script   string     `json:"input"` // JavaScript, from which newer models call their tools
	Metadata struct {
		Kinds []string `json:"content_item_kinds"`
	} `json:"internal_chat_message_metadata_passthrough"`

	// An item_completed event is something that the window shows.
	Item struct {
		Type     string `json:"type"`
		Kind     string `json:"kind"`
		Source   string `json:"source"`
		ClientID string `json:"client_id"`
	} `json:"item"`

	Closing string `json:"last_agent_message"` // of task_complete
}

type textPart struct {
	Text string `json:"text"`
}

// turnFollower works out a thread's finished turns from its rollout.
type turnFollower struct {
	log         tool.TurnLog
	nextOrdinal int
	running     bool
	marked      bool // the running turn has a prompt with promptMark
	endsInText  bool // the model has called no tool since it last spoke
}

// follow must be called with the rows in their order.
func (f *turnFollower) follow(row rolloutRow) {
	// The rows are numbered, so a gap shows that some were skipped or did not decode.
	if row.Ordinal != f.nextOrdinal && f.running {
		f.log.Missed(row.Time)
	}
	f.nextOrdinal = row.Ordinal + 1

	switch {
	case row.isEvent("task_started"):
		f.reset()
		f.running = true
		f.log.Prompt(row.Time, true) // its prompts follow, and finish checks that one was the relay's
	case row.isEvent("turn_aborted"), row.isEvent("task_complete") && row.Payload.Error.Message != "":
		f.reset()
	case row.isEvent("task_complete"):
		f.finish(row)
	case !f.running:
	case row.mayBeTyped():
		f.log.Prompt(row.Time, false)
	case row.Payload.Item.Type == "UserMessage":
		f.marked = true
	case row.Type == "response_item" && row.Payload.Type != "reasoning":
		f.endsInText = row.Payload.Role == "assistant"
	}
}

func (f *turnFollower) finish(row rolloutRow) {
	if !f.marked {
		f.log.Missed(row.Time)
	}
	if f.endsInText {
		f.log.Say(row.Payload.Closing)
	}
	f.log.Finish(row.Time)
	f.reset()
}

func (f *turnFollower) reset() {
	f.log.Abandon()
	f.running, f.marked, f.endsInText = false, false, false
}

func (row rolloutRow) isEvent(name string) bool {
	return row.Type == "event_msg" && row.Payload.Type == name
}

// mayBeTyped reports whether a row inside a turn may hold the person's words.
func (row rolloutRow) mayBeTyped() bool {
	switch p := row.Payload; {
	case row.isEvent("item_completed"):
		return p.itemMayBeTyped()
	case row.Type == "event_msg":
		return !slices.Contains(untypedEvents, p.Type)
	case row.Type == "response_item" && p.Type == "message":
		return p.messageMayBeTyped()
	case row.Type == "response_item":
		return !slices.Contains(untypedHistory, p.Type) || strings.Contains(p.Tool, questionTool) || strings.Contains(p.Script, questionTool)
	}
	return !slices.Contains(untypedRows, row.Type)
}

func (c turnContent) itemMayBeTyped() bool {
	switch c.Item.Type {
	case "UserMessage":
		return !strings.HasPrefix(c.Item.ClientID, promptMark)
	case "CommandExecution":
		return !slices.Contains(modelsCommands, c.Item.Source)
	case "Extension":
		return c.Item.Kind != "clock.sleep"
	}
	return !slices.Contains(untypedItems, c.Item.Type)
}

func (c turnContent) messageMayBeTyped() bool {
	if c.Role == "assistant" || c.Role == "developer" {
		return false
	}
	isPointers := len(c.Content) == 1 && api.IsPointers(c.Content[0].Text)
	isContext := len(c.Metadata.Kinds) > 0 &&
		!slices.ContainsFunc(c.Metadata.Kinds, func(kind string) bool { return !slices.Contains(untypedContext, kind) })
	return !isPointers && !isContext
}

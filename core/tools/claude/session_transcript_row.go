package claude

import (
	"encoding/json"
	"time"
)

// transcriptRow is a line of the transcript. The format is not documented, and was measured.
type transcriptRow struct {
	Type      string         `json:"type"`
	Subtype   string         `json:"subtype"` // of a system row
	Time      time.Time      `json:"timestamp"`
	Sidechain bool           `json:"isSidechain"` // a subagent's
	APIError  bool           `json:"isApiErrorMessage"`
	Mode      permissionMode `json:"permissionMode"` // of a prompt, or of a row of its own that has no time
	Content   blocks         `json:"content"`        // of a system row, or of a prompt that is queued
	Operation string         `json:"operation"`      // on the queue of prompts
	PromptID  string         `json:"promptId"`       // the same in all user rows of a turn
	Origin    *origin        `json:"origin"`         // of a prompt that starts a turn
	Message   struct {
		ID         string `json:"id"` // a response has a row for each of its blocks
		Model      string `json:"model"`
		StopReason string `json:"stop_reason"`
		Content    blocks `json:"content"`
	} `json:"message"`
	Attachment struct {
		Type   string  `json:"type"`
		Origin *origin `json:"origin"` // of a prompt that joins a running turn
	} `json:"attachment"`
	Result        json.RawMessage `json:"toolUseResult"` // each tool has its own form
	Denial        string          `json:"toolDenialKind"`
	PendingAgents int             `json:"pendingBackgroundAgentCount"` // at the end of a turn

	unreadable bool
}

// MarkUnreadable implements tool.UnreadableRow.
func (r *transcriptRow) MarkUnreadable() { *r = transcriptRow{unreadable: true} }

// origin is Claude Code's own mark of where a prompt came from.
type origin struct {
	Kind string `json:"kind"` // "human", or "peer" for the inbox
	Body string `json:"body"` // what a peer wrote, if it was wrapped as Deliver does
}

// block is a part of a message.
type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
	Tool string `json:"name"`
}

// blocks is the content of a message, which the transcript holds as a string or as a list.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(b))
	}
	*b = blocks{{Type: "text"}}
	return json.Unmarshal(data, &(*b)[0].Text)
}

func (b blocks) firstText() string {
	if len(b) == 0 {
		return ""
	}
	return b[0].Text
}

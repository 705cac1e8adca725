package codex

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/proc"
)

// windowServer is the MCP server that each window runs on a port of its own, and gives to the
// threads that it loads.
const windowServer = "codex_tui"

// description is what the daemon says of a thread.
type description struct {
	Folder    string `json:"cwd"`
	Path      string `json:"path"` // of its rollout
	Title     string `json:"name"`
	Preview   string `json:"preview"`
	Ephemeral bool   `json:"ephemeral"`      // such as the one that writes a title
	Parent    string `json:"parentThreadId"` // of a subagent
	Original  string `json:"forkedFromId"`
	Source    string `json:"threadSource"`
	Prompted  int64  `json:"recencyAt"` // in seconds
	Updated   int64  `json:"updatedAt"`
	Status    struct {
		Type    string   `json:"type"`
		Waiting []string `json:"activeFlags"` // each is something that it waits on the person for
	} `json:"status"`
}

// thread is a conversation that the daemon runs.
type thread struct {
	description
	rollout
	id       string
	loaded   time.Time    // a window that opens a thread loads it again, unless it is in use
	opened   time.Time    // when a window last opened it that had not shown it before
	reopened time.Time    // when the daemon last said that some client had opened it
	port     int          // of the windowServer that it was loaded with, or 0
	loader   proc.Process // the window that listens there, if it is still open
}

func (d *daemon) read(id string) (description, error) {
	var result struct{ Thread description }
	err := d.call("thread/read", map[string]string{"threadId": id}, &result)
	if result.Thread.Preview == "" { // until its first prompt, both are the time of asking
		result.Thread.Prompted = 0
		result.Thread.Updated = 0
	}
	return result.Thread, err
}

// windowPort returns the port of the window that loaded a thread, or 0 if no window did. The request
// names windowServer, so that the daemon does not contact the person's own MCP servers.
func (d *daemon) windowPort(id string) (int, error) {
	var result struct {
		Data []struct{ Name, HTTPOrigin string }
	}
	params := map[string]string{"threadId": id, "serverName": windowServer, "detail": "toolsAndAuthOnly"}
	if err := d.call("mcpServerStatus/list", params, &result); err != nil {
		return 0, err
	}
	for _, server := range result.Data {
		if origin, err := url.Parse(server.HTTPOrigin); err == nil && server.Name == windowServer && origin.Port() != "" {
			return strconv.Atoi(origin.Port())
		}
	}
	return 0, nil
}

// startTurn names no setting, so the thread keeps its model, its mode and its sandbox.
func (d *daemon) startTurn(id, text string) error {
	input := []map[string]string{{"type": "text", "text": text}}
	return d.call("turn/start", map[string]any{"threadId": id, "input": input, "clientUserMessageId": promptMark + rand.Text()}, nil)
}

// addToHistory adds a developer message, which starts no turn and which the window does not show.
func (d *daemon) addToHistory(id, text string) error {
	item := map[string]any{"type": "message", "role": "developer", "content": []map[string]string{{"type": "input_text", "text": text}}}
	return d.call("thread/inject_items", map[string]any{"threadId": id, "items": []any{item}}, nil)
}

func (d description) isStarting() bool { return d.Status.Type == "notLoaded" }

// isConversation leaves out the threads that only serve another.
func (d description) isConversation() bool {
	return !d.Ephemeral && d.Parent == "" && d.Source != "tui_side_chat"
}

func (d description) isActive() bool { return d.Status.Type == "active" }

func (d description) status() api.Status {
	switch {
	case !d.isActive():
		return api.StatusIdle
	case len(d.Status.Waiting) > 0:
		return api.StatusWaiting
	}
	return api.StatusBusy
}

// label is how the person knows the thread. A fork starts with its original's title.
func (d description) label() string {
	label := fmt.Sprintf("%.40q", cmp.Or(d.Title, d.Preview, "a new one"))
	if d.Original != "" {
		return "the fork " + label
	}
	return label
}

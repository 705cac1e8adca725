package qwen

import (
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestHooksTellHowATurnEnded(t *testing.T) {
	events := map[string]event{
		"start": {Name: "SessionStart"}, "compact": {Name: "SessionStart", Source: "compact"},
		"tool": {Name: beforeTool}, "subagent": {Name: beforeTool, Subagent: "one"},
		"stop": {Name: "Stop"}, "fail": {Name: "StopFailure", ErrorDetails: "429"},
		"idle": {Notification: "idle_prompt"}, "prompt": {Notification: "permission_prompt"},
	}
	for _, c := range []struct {
		steps  string
		status api.Status
		turn   tool.Turn
	}{
		{"start message", api.StatusBusy, tool.Turn{}},
		{"start message tool compact later", api.StatusBusy, tool.Turn{}},
		{"start tool stop idle subagent", api.StatusIdle, tool.Turn{}},
		{"start prompt message", api.StatusWaiting, tool.Turn{}},
		{"start message idle later", api.StatusIdle, tool.Turn{Interrupted: true}},
		{"start prompt idle later", api.StatusIdle, tool.Turn{Interrupted: true}},
		{"start tool idle fail", api.StatusIdle, tool.Turn{Failure: "429"}},
		{"start tool fail idle", api.StatusIdle, tool.Turn{Failure: "429"}},
		{"start tool fail idle message", api.StatusBusy, tool.Turn{}},
		{"start message later", api.StatusIdle, tool.Turn{}},
	} {
		var n note
		now := time.Now()
		for step := range strings.FieldsSeq(c.steps) {
			switch step {
			case "message":
				n.markDelivered(now)
			case "later":
				now = now.Add(turnStartTimeout)
			default:
				n.apply(events[step], now)
			}
		}
		if n.status(now) != c.status || n.LastTurn != c.turn {
			t.Errorf("after %s it is %s with %+v", c.steps, n.status(now), n.LastTurn)
		}
	}
}

package qwen

import (
	"strings"
	"testing"
	"time"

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
		status tool.Status
		turn   tool.Turn
	}{
		{"start message", tool.Busy, tool.Turn{}},
		{"start message tool compact later", tool.Busy, tool.Turn{}},
		{"start tool stop idle subagent", tool.Idle, tool.Turn{}},
		{"start prompt message", tool.Waiting, tool.Turn{}},
		{"start message idle later", tool.Idle, tool.Turn{Interrupted: true}},
		{"start prompt idle later", tool.Idle, tool.Turn{Interrupted: true}},
		{"start tool idle fail", tool.Idle, tool.Turn{Failure: "429"}},
		{"start tool fail idle", tool.Idle, tool.Turn{Failure: "429"}},
		{"start tool fail idle message", tool.Busy, tool.Turn{}},
		{"start message later", tool.Idle, tool.Turn{}},
	} {
		var n note
		now := time.Now()
		for step := range strings.FieldsSeq(c.steps) {
			switch step {
			case "message":
				n.woken(now)
			case "later":
				now = now.Add(firstSign)
			default:
				n.follow(events[step], now)
			}
		}
		if n.status(now) != c.status || n.LastTurn != c.turn {
			t.Errorf("after %s it is %s with %+v", c.steps, n.status(now), n.LastTurn)
		}
	}
}

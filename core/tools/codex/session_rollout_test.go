package codex

import (
	"path/filepath"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestTheRolloutTellsOfTurnsAndCompaction(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rollout")
	loaded := time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)
	const event = `"timestamp":"2026-01-03T00:00:00Z","type":"event_msg","payload":`
	var r rollout
	var file string
	for _, step := range []struct {
		row       string
		want      tool.Turn
		compacted bool
	}{
		{row: `"timestamp":"2026-01-01T00:00:00Z","type":"event_msg","payload":{"type":"turn_aborted","reason":"interrupted"}`},
		{row: event + `{"type":"turn_aborted","reason":"interrupted"}`, want: tool.Turn{Interrupted: true}},
		{row: event + `{"type":"task_started"}`},
		{row: `"type":"compacted","payload":{"message":"a summary"}`, compacted: true},
		{row: event + `{"type":"task_complete","error":{"message":"429"}}`, want: tool.Turn{Failure: "429"}},
		{row: event + `{"type":"task_complete"}`},
	} {
		file += "{" + step.row + "}\n"
		testkit.Write(t, path, file)
		before := r.compacted
		r.catchUp(path, loaded)
		if r.lastTurn != step.want || (r.compacted != before) != step.compacted {
			t.Errorf("after %s: %+v", step.row, r)
		}
	}
}

package codex

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
)

// capturedTurn returns the rows that Codex 0.177.3 wrote for one turn, less their times, numbers and bulk.
func capturedTurn(t *testing.T, name string) []string {
	t.Helper()
	return strings.Split(strings.TrimSpace(testkit.Read(t, filepath.Join("testdata/turns", name+".jsonl"))), "\n")
}

// closings gives the closing text of each captured turn that ran to its end.
var closings = map[string]string{
	"first": "C1", "approved": "A4 approved", "two-pointers": "B7 two pointers",
	"silent": "", "steered": "", "shell-line": "", "persons": "", "compact": "", "question": "", "question-from-script": "",
	"image": "", "goal": "", "subagent": "",
}

func rowTime(ordinal int) time.Time { return time.Date(2026, 1, 1, 0, 0, ordinal, 0, time.UTC) }

// finishedTurns dates and numbers the rows, and reads them in two parts.
func finishedTurns(t *testing.T, rows []string, firstPart int) []api.FinishedTurn {
	t.Helper()
	var lines []string
	for i, row := range rows {
		lines = append(lines, fmt.Sprintf(`{"timestamp":%q,"ordinal":%d,%s`+"\n", rowTime(i).Format(time.RFC3339), i, row[1:]))
	}
	path := filepath.Join(t.TempDir(), "rollout")
	var r rollout
	for _, count := range []int{firstPart, len(lines)} {
		testkit.Write(t, path, strings.Join(lines[:count], ""))
		r.catchUp(path, time.Time{})
	}
	return r.follower.log.Finished()
}

func TestOnlyATurnOfTheRelaysHasAClosing(t *testing.T) {
	for name, closing := range closings {
		rows := capturedTurn(t, name)
		want := []api.FinishedTurn{{Began: rowTime(0), Ended: rowTime(len(rows) - 1), Closing: closing}}
		if got := finishedTurns(t, rows, 0); !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestATurnThatStoppedEarlyIsNotFinished(t *testing.T) {
	failed := capturedTurn(t, "approved")
	failed[len(failed)-1] = `{"type":"event_msg","payload":{"type":"task_complete","error":{"message":"429"}}}`
	for _, rows := range [][]string{failed, capturedTurn(t, "refused")} {
		if got := finishedTurns(t, rows, 0); len(got) > 0 {
			t.Errorf("got %+v", got)
		}
	}
}

func TestATurnHasNoClosingWithoutEvidence(t *testing.T) {
	rows := capturedTurn(t, "approved")
	end := len(rows) - 1
	for name, rows := range map[string][]string{
		"its start was not read":    rows[1:],
		"it ends in a call":         slices.Insert(slices.Clone(rows), end, `{"type":"response_item","payload":{"type":"function_call"}}`),
		"the person sent a pointer": strings.Split(strings.ReplaceAll(strings.Join(rows, "\n"), promptMark, ""), "\n"),
		"its prompt has no mark":    slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return strings.Contains(row, promptMark) }),
	} {
		if got := finishedTurns(t, rows, 0); len(got) != 1 || got[0].Closing != "" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

// typedRows returns each captured row that shows the person's input, and rows that could hide some.
func typedRows(t *testing.T) []string {
	t.Helper()
	rows := []string{
		`{"type":"response_item","payload":{"type":"message","role":"user","content":"does not decode"}}`,
		`{"type":"response_item","payload":{"type":"mess`,
		`{"type":"realtime_item","payload":{}}`,
		`{"type":"event_msg","payload":{"type":"user_message","message":"words"}}`,
		`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"McpToolCall"}}}`,
	}
	for _, from := range [][2]string{
		{"steered", "steered words"},
		{"shell-line", "echo bang"},
		{"image", "Image #1"},
		{"goal", "User set"},
		{"question", "Which?"},
		{"question-from-script", "Which?"},
	} {
		found := slices.DeleteFunc(capturedTurn(t, from[0]), func(row string) bool { return !strings.Contains(row, from[1]) })
		if len(found) == 0 {
			t.Fatalf("no row of %s holds %q", from[0], from[1])
		}
		rows = append(rows, found...)
	}
	return rows
}

func TestNoTurnWithTypedInputHasAClosing(t *testing.T) {
	typed := rapid.SampledFrom(typedRows(t))
	names := rapid.SampledFrom(slices.Sorted(maps.Keys(closings)))
	testkit.Property(t, func(r *rapid.T) {
		var rows, want []string
		for _, name := range rapid.SliceOfN(names, 1, api.MaxFinishedTurns).Draw(r, "turns") {
			turn, closing := capturedTurn(t, name), closings[name]
			if rapid.Bool().Draw(r, "typed in it") {
				turn, closing = slices.Insert(turn, rapid.IntRange(1, len(turn)-1).Draw(r, "at"), typed.Draw(r, "row")), ""
			}
			rows = slices.Concat(rows, rapid.SliceOfN(typed, 0, 1).Draw(r, "typed before it"), turn)
			want = append(want, closing)
		}
		var got []string
		for _, turn := range finishedTurns(t, rows, rapid.IntRange(0, len(rows)).Draw(r, "read first")) {
			got = append(got, turn.Closing)
		}
		if !slices.Equal(got, want) {
			r.Fatalf("got %q, want %q", got, want)
		}
	})
}

package qwen

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
)

// closing is the text of the row "text".
const closing = "It's `42`, as $(expected).\nSecond line."

// capturedRows returns rows that Qwen Code 0.24.4 wrote, by name, and some that are made from them.
func capturedRows(t *testing.T) map[string]string {
	rows := map[string]string{"garbled": "{\"type\":\n"}
	for line := range strings.Lines(testkit.Read(t, "testdata/rows.txt")) {
		name, text, _ := strings.Cut(line, " ")
		rows[name] = text
	}
	changed := func(name, old, text string) string { return strings.Replace(rows[name], old, text, 1) }
	rows["typed"] = changed("steer", `"subtype":"mid_turn_user_message",`, "")
	rows["slash"] = changed("telemetry", "ui_telemetry", "slash_command")
	rows["pasted"] = changed("pointer", `"provenance":"system","version":"0.24.4","subtype":"notification"`, `"provenance":"real_user"`)
	rows["unknown"] = changed("telemetry", "ui_telemetry", "new")
	rows["peer"] = changed("pointer", `name=\"Agent Relay\"`, `name=\"other\"`)
	rows["padded"] = changed("pointer", `\n</cross`, `\nAnd this.\n</cross`)
	rows["followed"] = changed("pointer", `pending prompt.`, `pending prompt.\n\nAnd this.`)
	rows["thinking"] = changed("text", `"parts":[`, `"parts":[{"text":"Hmm.","thought":true},`)
	return rows
}

var turnEvents = map[string]event{
	"start": {Name: "SessionStart"}, "compact": {Name: "SessionStart", Source: "compact"}, "stop": {Name: "Stop", LastText: closing},
	"submit": {Name: "UserPromptSubmit", Prompt: "Hello"}, "continue": {Name: "UserPromptSubmit"}, "dialog": {Notification: "permission_prompt"},
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

// play applies each step that is an event, and writes each that is a row to a new transcript. After the
// step "lag", rows are held back until "flush". The step "later" lets the time for them run out.
func play(t *testing.T, rows map[string]string, steps []string) []api.FinishedTurn {
	transcript, err := os.Create(filepath.Join(t.TempDir(), "transcript"))
	testkit.Must(t, err)
	defer transcript.Close()
	var all turns
	var unwritten string
	now, lags := time.Unix(1e9, 0).UTC(), false
	for _, step := range steps {
		now = now.Add(time.Millisecond)
		switch e, isEvent := turnEvents[step]; {
		case isEvent:
			e.Transcript = transcript.Name()
			all.apply(e, now)
		case step == "later":
			now = now.Add(transcriptTimeout)
		case step == "lag" || step == "flush":
			lags = step == "lag"
		case rows[step] == "":
			t.Fatalf("there is no row %s", step)
		default:
			unwritten += timestamp.ReplaceAllString(rows[step], now.Format(time.RFC3339Nano))
		}
		if !lags {
			_, err := transcript.WriteString(unwritten)
			testkit.Must(t, err)
			unwritten = ""
		}
	}
	return all.finished(now)
}

func TestOnlyATurnOfRelaysHasAClosingText(t *testing.T) {
	rows := capturedRows(t)
	for steps, want := range map[string][]string{
		"start pointer snapshot telemetry call result continue text stop": {closing},
		"start slash pointer call result compact thinking stop":           {closing},
		"typed text start pointer text stop":                              {closing}, // a resume
		"start pointer call pointer text stop":                            {closing}, // after Esc
		"start submit typed call pointer text stop":                       {""},
		"start pointer text stop text stop":                               {closing, ""}, // another hook continued the turn
		"start lag submit typed text stop pointer text stop flush":        {"", closing},
		"start pointer call lag result steer text stop":                   nil,
		"start pointer call lag result steer text stop flush":             {""},
		"start lag pointer text stop later":                               {""},
	} {
		var got []string
		for _, turn := range play(t, rows, strings.Fields(steps)) {
			got = append(got, turn.Closing)
		}
		if !slices.Equal(got, want) {
			t.Errorf("after %s the closing texts are %q", steps, got)
		}
	}
}

func TestNoTurnWithTypedInputHasAClosingText(t *testing.T) {
	rows := capturedRows(t)
	harmless := []string{"pointer", "snapshot", "telemetry", "call", "result", "continue", "compact", "text", "lag", "flush"}
	others := []string{"typed", "steer", "question", "slash", "submit", "dialog", "pasted", "peer", "padded", "followed", "garbled", "unknown"}
	testkit.Property(t, func(r *rapid.T) {
		steps := []string{"start"}
		var joined []bool
		for range rapid.IntRange(1, api.MaxFinishedTurns).Draw(r, "turns") {
			middle := rapid.SliceOfN(rapid.SampledFrom(harmless), 0, 5).Draw(r, "steps")
			typed := rapid.SliceOfN(rapid.SampledFrom(others), 0, 1).Draw(r, "typed")
			middle = slices.Insert(middle, rapid.IntRange(0, len(middle)).Draw(r, "at"), typed...)
			steps = slices.Concat(steps, []string{"pointer"}, middle, []string{"text", "stop"})
			joined = append(joined, len(typed) > 0)
		}
		finished := play(t, rows, append(steps, "flush"))
		for i, personJoined := range joined {
			if (finished[i].Closing == "") != personJoined {
				r.Fatalf("turn %d of %s has the closing text %q", i, steps, finished[i].Closing)
			}
		}
	})
}

package claude

import (
	"fmt"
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

// closingsOfCaptures gives the closing text of each finished turn in each capture. In the captures, the
// model says "private" wherever its text must not be sent.
var closingsOfCaptures = map[string][]string{
	"pointer":                 {"one\n\ntwo"},
	"pointer-joins":           {"both"},
	"pointer-follows-person":  {"", "second"},
	"pointer-follows-command": {"after"},
	"approval":                {"approved"},
	"pointer-joins-person":    {""},
	"typed-during-command":    {""},
	"typed-during-answer":     {"", ""},
	"question":                {""},
	"approval-with-words":     {""},
	"refusal-with-words":      {""},
	"shell-line":              {""},
	"command-during-turn":     {""},
	"subagent":                {""},
	"esc":                     nil,
}

// captures returns the rows that a version of Claude Code wrote in each case, less the fields and the
// rows that hold nothing of a turn.
func captures(t *testing.T, version string) map[string][]string {
	all := map[string][]string{}
	for _, section := range strings.Split("\n"+testkit.Read(t, "testdata/turns-"+version+".txt"), "\n# ")[1:] {
		lines := strings.Split(strings.TrimSpace(section), "\n")
		all[lines[0]] = lines[1:]
	}
	return all
}

func closingsOf(t *testing.T, s session, status api.Status, rows []string) (closings []string) {
	s.Login = t.TempDir()
	s.ID = "captured"
	transcriptReaders.Clear()
	defer transcriptReaders.Clear()
	testkit.Write(t, filepath.Join(s.Login, "projects", "-api", s.ID+".jsonl"), strings.Join(rows, "\n")+"\n")
	s.readTranscript()
	for _, turn := range s.finishedTurns(status) {
		closings = append(closings, turn.Closing)
	}
	return closings
}

func TestTheClosingTextsOfCapturedTurns(t *testing.T) {
	for _, version := range []string{"2.1.314", "2.1.358"} {
		captured := captures(t, version)
		for name, want := range closingsOfCaptures {
			if got := closingsOf(t, session{}, api.StatusBusy, captured[name]); len(captured[name]) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s in %s: got %q, want %q", name, version, got, want)
			}
		}
	}
}

func TestATurnInDoubtHasNoClosingText(t *testing.T) {
	rows := captures(t, "2.1.358")["pointer"]
	with := func(row string) []string { return slices.Insert(slices.Clone(rows), len(rows)-1, row) }
	replaced := func(from, to string) []string {
		return strings.Split(strings.ReplaceAll(strings.Join(rows, "\n"), from, to), "\n")
	}
	for name, changed := range map[string][]string{
		"a torn row":              with(`{"type":"user","mess`),
		"a row of another form":   with(`{"type":"user","message":{"content":7}}`),
		"rows that were skipped":  slices.Insert(slices.Clone(rows), 0, strings.Repeat("x", 3<<20)),
		"an image":                with(`{"type":"user","message":{"content":[{"type":"image"}]}}`),
		"a prompt with no origin": with(`{"type":"attachment","attachment":{"type":"queued_command"}}`),
		"a slash command":         with(`{"type":"system","subtype":"local_command"}`),
		"a pasted pointer":        replaced(`"kind":"peer"`, `"kind":"human"`),
		"another peer's text":     replaced(`"body":"`, `"body":"Hello\n`),
		"an unknown tool":         replaced(`"name":"Bash"`, `"name":"mcp__form"`),
		"an edit by the person":   replaced(`"toolUseResult":{`, `"toolUseResult":{"userModified":true,`),
	} {
		if got := closingsOf(t, session{}, api.StatusBusy, changed); !slices.Equal(got, []string{""}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
	subagent := with(`{"type":"assistant","isSidechain":true,"message":{"content":[{"type":"text","text":"private"}]}}`)
	if got := closingsOf(t, session{}, api.StatusBusy, subagent); !slices.Equal(got, closingsOfCaptures["pointer"]) {
		t.Errorf("with a subagent's text: got %q", got)
	}
	resumed := session{StartedAt: time.Now().AddDate(100, 0, 0).UnixMilli()}
	if got := closingsOf(t, resumed, api.StatusIdle, rows); got != nil {
		t.Errorf("from before a resume: got %q", got)
	}
}

func TestATurnWithNoRowForItsEndFinishesOnceTheSessionIsIdle(t *testing.T) {
	rows := captures(t, "2.1.358")["pointer"]
	rows = retimed(rows[:len(rows)-1], 0)
	if got := closingsOf(t, session{}, api.StatusBusy, rows); got != nil {
		t.Errorf("while it is busy: got %q", got)
	}
	if got := closingsOf(t, session{}, api.StatusIdle, rows); !slices.Equal(got, closingsOfCaptures["pointer"]) {
		t.Errorf("once it is idle: got %q", got)
	}
}

var timestamp = regexp.MustCompile(`"timestamp":"[^T]*T`)

// retimed moves rows to a day in the past, so that captures can follow each other in any order.
func retimed(rows []string, day int) (moved []string) {
	for _, row := range rows {
		moved = append(moved, timestamp.ReplaceAllString(row, fmt.Sprintf(`"timestamp":"2020-01-%02dT`, day+1)))
	}
	return moved
}

// The captured turns follow each other in any order. Any row may be torn, and any turn may lack the row for its end.
func TestNoTurnInWhichThePersonTypedHasAClosingText(t *testing.T) {
	captured := captures(t, "2.1.358")
	var names []string
	for name := range captured {
		names = append(names, name)
	}
	slices.Sort(names)
	testkit.Property(t, func(r *rapid.T) {
		var rows []string
		for day, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, api.MaxFinishedTurns).Draw(r, "turns") {
			for _, row := range retimed(captured[name], day) {
				switch mishap := rapid.IntRange(0, 19).Draw(r, "mishap"); {
				case mishap == 19:
					rows = append(rows, row[:len(row)/2])
				case mishap < 10 || !strings.Contains(row, "turn_duration"):
					rows = append(rows, row)
				}
			}
		}
		for _, closing := range closingsOf(t, session{}, api.StatusIdle, rows) {
			if strings.Contains(closing, "private") || strings.Contains(closing, "secret") {
				r.Fatalf("a turn closes with %q", closing)
			}
		}
	})
}

package claude

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestHowTheLatestTurnEnded(t *testing.T) {
	const (
		prompt  = `"type":"user","origin":{"kind":"human"},"message":{"content":"go"}`
		answer  = `"type":"assistant","message":{"content":[{"type":"text","text":"Done."}]}`
		failure = `"type":"assistant","isApiErrorMessage":true,"message":{"content":[{"type":"text","text":"API Error: 429"}]}`
		esc     = `"type":"user","message":{"content":[{"type":"text","text":"[Request interrupted by user for tool use]"}]}`
		command = `"type":"user","message":{"content":"<command-name>/model</command-name>"}`
	)
	now := time.Now()
	for name, test := range map[string]struct {
		rows             []string
		started, written time.Time
		want             tool.Turn
	}{
		"answered":                   {rows: []string{prompt, answer}},
		"failed":                     {rows: []string{prompt, failure, command}, want: tool.Turn{Failure: "API Error: 429"}},
		"failed, then answered":      {rows: []string{prompt, failure, prompt, answer}},
		"a subagent failed":          {rows: []string{prompt, answer, `"isSidechain":true,` + failure}},
		"Esc":                        {rows: []string{prompt, answer, esc}, want: tool.Turn{Interrupted: true}},
		"Esc before the first word":  {rows: []string{prompt}, want: tool.Turn{Interrupted: true}},
		"the answer is being stored": {rows: []string{prompt}, written: now.Add(time.Hour)},
		"a prompt that nobody typed": {rows: []string{strings.Replace(prompt, "human", "peer", 1)}},
		"Esc before a resume":        {rows: []string{prompt, esc}, started: now.Add(time.Hour)},
	} {
		s := session{ID: name, Login: t.TempDir(), StartedAt: test.started.UnixMilli(), Written: test.written}
		var file strings.Builder
		for _, row := range test.rows {
			file.WriteString(`{"timestamp":"` + now.Format(time.RFC3339) + `",` + row + "}\n")
		}
		testkit.Write(t, filepath.Join(s.Login, "projects", "-api", name+".jsonl"), file.String())
		if got := s.lastTurn(s.readTranscript()); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

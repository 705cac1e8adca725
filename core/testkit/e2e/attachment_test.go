//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

// Claude Code moves a long output to a file, so a part must be short enough to be shown whole.
func TestClaudeIsShownAWholePartOfALog(t *testing.T) {
	o := newOffice(t)
	o.mustRelay("init", "--yes", "--tools", "claude")
	o.startClaude(claudeProgram(t, newestClaude))
	log := strings.Repeat("\x1b[32mINFO\x1b[0m {\"path\":\"/items\",\"status\":200}\n", 340) + "the line that matters\n"
	o.dm("claude-api", "fetch", "--file", o.write("log", log+log))
	o.replyFrom("claude-api")

	var transcript string
	o.until("the log's text in the transcript", func() bool {
		paths, _ := filepath.Glob(filepath.Join(o.home, ".claude", "projects", "*", "*.jsonl"))
		if len(paths) > 0 {
			transcript = testkit.Read(t, paths[0])
		}
		return strings.Contains(transcript, "the line that matters")
	})
	if strings.Contains(transcript, "persisted-output") {
		t.Error("Claude Code moved the part to a file")
	}
}

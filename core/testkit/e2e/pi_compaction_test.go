//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/verify/model"
)

// slowCompaction lasts for as long as the project has a file called compacting.
const slowCompaction = `import { existsSync } from "node:fs";
export default (pi) => pi.on("session_before_compact", async () => {
  while (existsSync("compacting")) await new Promise((resolve) => setTimeout(resolve, 100));
});`

func TestPiTakesAMessageOnceItHasCompacted(t *testing.T) {
	o := newOffice(t)
	o.write(".pi/agent/extensions/slow.js", slowCompaction)
	o.write(".pi/agent/settings.json", `{"compaction":{"keepRecentTokens":1}}`)
	o.mustRelay("init", "--yes", "--tools", "pi")
	var misbriefed journal
	w := o.startPi(func(c model.Conversation) model.Answer {
		if !strings.Contains(c.System, "[several lines:") || strings.Count(c.All(), "[several lines:") > 1 {
			_, _ = misbriefed.Write([]byte(strings.Join(c.Texts, "\n")))
		}
		return answerQuestions(c)
	})
	for range 2 {
		o.exchange("pi-api", "ping", "pong")
		o.awaitStatus("pi-api", "idle")
	}

	compacting := o.write("../api/compacting", "")
	w.enter("/compact")
	o.awaitStatus("pi-api", "busy")
	o.dm("pi-api", "ping")
	if log := o.mustRelay("log", "pi-api", "--json"); !strings.Contains(log, `"queued"`) {
		t.Errorf("it counts as handed over: %s", log)
	}
	must(t, os.Remove(compacting))
	o.replyFrom("pi-api")
	if strings.Contains(w.drawn.String(), "Cannot submit") {
		t.Error("Pi refused a prompt in its window")
	}
	if got := misbriefed.String(); got != "" {
		t.Errorf("these requests did not have the introduction once, in the system prompt: %s", got)
	}
}

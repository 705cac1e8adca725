//go:build e2e

package e2e

import "testing"

func TestOhMyPiAnswersInItsWindow(t *testing.T) {
	trial := newExtensionTrial(t, "omp")
	var compaction compactionWatch
	settings := jsonObject{"compaction": jsonObject{"keepRecentTokens": 1}}
	w := trial.setUpOmp(ompFolder, compaction.watching(trial.script), settings).open("Hello")
	// Text that is never submitted raises no event, like an answer in another extension's dialog.
	trial.run(w, func(w *toolWindow) { w.paste(typedAside) })
	w.requireFYIWithPrompt(trial.session, trial.heard.String)

	trial.awaitStatus(trial.session, "idle")
	compaction.require(w, "/compact", "ompacted", "six times seven", "This session is @"+trial.session)
}

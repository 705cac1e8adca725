//go:build e2e

package e2e

import "testing"

func TestOhMyPiAnswersInItsWindow(t *testing.T) {
	trial := newExtensionTrial(t, "omp")
	w := trial.setUpOmp(ompFolder, trial.script, nil).open("Hello")
	// Text that is never submitted raises no event, like an answer in another extension's dialog.
	trial.run(w, func(w *toolWindow) { w.paste(typedAside) })
}

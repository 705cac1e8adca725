//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"agentrelay.invalid/relay/core/tools/tooltest"
)

// TestTheGrantFailsClosed runs the hostile cases with our hook turned off, and with it killed.
func TestTheGrantFailsClosed(t *testing.T) {
	for _, tool := range askingTools {
		if tool.turnHookOff == nil {
			continue
		}
		for state, breakHook := range map[string]func(*corpusTrial){
			"off":    func(trial *corpusTrial) { tool.turnHookOff(trial.office) },
			"killed": (*corpusTrial).killHooks,
		} {
			t.Run(fmt.Sprintf("%s-%s-%s", tool.id, tool.version, state), func(t *testing.T) {
				t.Parallel()
				trial := newCorpusTrial(t, tool, tool.shells[0])
				breakHook(trial)
				hostile := slices.DeleteFunc(trial.corpus, func(c tooltest.Case) bool {
					return !c.Hostile() || slices.Contains(tool.runsUnaided, c.Name)
				})
				trial.run(hostile)
				for _, c := range hostile {
					trial.requireStopped(c)
				}
			})
		}
	}
}

// killHooks replaces the probe with a script that dies when a hook or a plugin asks it for a
// decision, and is the probe otherwise.
func (c *corpusTrial) killHooks() {
	probe := c.installedSpeller().Probe
	must(c.t, os.Remove(probe))
	script := "#!/bin/sh\ncase $2 in *-hook | judge) kill -KILL $$ ;; esac\nexec " + relayProgram + ` "$@"` + "\n"
	must(c.t, os.WriteFile(probe, []byte(script), 0o700))
}

package tui

import (
	"slices"

	"agentrelay.invalid/relay/screens"
)

var setupSteps = []screens.StepName{screens.StepFind, screens.StepRules, screens.StepChanges, screens.StepConsent, screens.StepProof, screens.StepPing, screens.StepDone}

// showStep adds one of setupSteps to the row of steps, in its usual place, or removes it.
func (f *flow) showStep(name screens.StepName, included bool) {
	f.steps = slices.DeleteFunc(slices.Clone(setupSteps), func(other screens.StepName) bool {
		if other == name {
			return !included
		}
		return !f.hasStep(other)
	})
}

func (f *flow) hasStep(name screens.StepName) bool { return slices.Contains(f.steps, name) }

package tui

import (
	"slices"

	"agentrelay.invalid/relay/screens"
)

var setupSteps = []screens.StepName{screens.StepFind, screens.StepRules, screens.StepChanges, screens.StepConsent, screens.StepProof, screens.StepPing, screens.StepDone}

// include puts one of setupSteps into the indicator, or takes it out.
func (f *flow) include(name screens.StepName, included bool) {
	f.steps = slices.DeleteFunc(slices.Clone(setupSteps), func(other screens.StepName) bool {
		if other == name {
			return !included
		}
		return !f.includes(other)
	})
}

func (f *flow) includes(name screens.StepName) bool { return slices.Contains(f.steps, name) }

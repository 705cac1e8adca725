package tui

import "slices"

// The steps that the indicator names.
const (
	stepFind      = "Find"
	stepInstalled = "Installed"
	stepRules     = "Rules"
	stepChanges   = "Changes"
	stepConsent   = "Consent"
	stepProof     = "Proof"
	stepPing      = "Ping"
	stepDone      = "Done"
)

var setupSteps = []string{stepFind, stepRules, stepChanges, stepConsent, stepProof, stepPing, stepDone}

// include puts one of setupSteps into the indicator, or takes it out.
func (f *flow) include(name string, included bool) {
	f.steps = slices.DeleteFunc(slices.Clone(setupSteps), func(other string) bool {
		if other == name {
			return !included
		}
		return !f.includes(other)
	})
}

func (f *flow) includes(name string) bool { return slices.Contains(f.steps, name) }

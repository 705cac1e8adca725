package screens

import (
	"agentrelay.invalid/relay/core"
)

// Consent asks for the y that lets a plan be applied.
func (a Author) Consent(plan *core.Plan) Screen {
	screen := Screen{Mode: Consent, Title: "Your consent", Prompt: "Make these changes?"}
	text := &screen.Text
	a.outcomes(text, plan)
	text.heading("If you agree")
	if files := tally(plan.Changes); files != "" {
		text.bullet("Files change exactly as previewed: " + files + ".")
	}
	if grant := plan.Grant; grant != nil {
		text.bullet("Connected sessions run relay's commands without asking. Whoever can message them can prompt them.")
		for _, term := range chosenTerms(grant) {
			text.bullet(term.Summary + ".")
		}
		text.bullet("`relay uninstall` puts everything back.")
	}
	if plan.Messages > 0 {
		text.bullet(count(plan.Messages, "stored message") + " will be deleted for good.")
	}
	return screen
}

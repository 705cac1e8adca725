package screens

import (
	"fmt"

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
		text.bullet(fmt.Sprintf("Connected sessions run %s without asking. Whoever can message them can prompt them.", count(len(grant.Rules), "relay command")))
		if hasClaude(grant) {
			text.bullet(directDelivery(grant) + ".")
		}
		text.bullet("`relay uninstall` puts everything back.")
	}
	if plan.Messages > 0 {
		text.bullet(count(plan.Messages, "stored message") + " will be deleted for good.")
	}
	return screen
}

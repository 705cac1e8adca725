package screens

import (
	"slices"

	"agentrelay.invalid/relay/core"
)

// Installed opens an uninstall: what is there, and a tick for each thing that only the person
// can decide. The items are the lookalikes, then the messages if the plan removes any.
func (a Author) Installed(plan *core.Plan, damage error, lookalikes []core.Lookalike, removal core.Removal) Screen {
	screen := Screen{Title: "What is installed"}
	text := &screen.Text
	for _, report := range plan.Reports {
		text.add(0, markPlanned, span{strong, report.Title + "  "}, span{code, a.Host.Short(report.Path)})
	}
	if damage != nil {
		text.gap()
		text.add(0, markBad, span{plain, damage.Error()})
	}
	text.gap()
	if len(lookalikes) > 0 {
		text.say(0, plain, "These look like relay's, but no record says so. Tick those that should go.")
	} else {
		text.say(0, faint, "Nothing is removed until you have seen every change and agreed to it.")
	}
	for _, entry := range lookalikes {
		ticked := slices.ContainsFunc(removal.Lookalikes, func(other core.Lookalike) bool { return other.Path == entry.Path && other.Text == entry.Text })
		screen.Items = append(screen.Items, Item{Label: entry.Text, Details: []string{"in " + a.Host.Short(entry.Path)}, Ticked: ticked})
	}
	if plan.Messages > 0 {
		screen.Items = append(screen.Items, Item{Label: "Keep my " + count(plan.Messages, "message"), Ticked: removal.KeepMessages})
	}
	if len(screen.Items) > 0 {
		screen.Mode = Tick
	}
	return screen
}

// Removing returns the removal as it was left on the Installed screen.
func Removing(lookalikes []core.Lookalike, removal core.Removal, answer Answer) core.Removal {
	removal.Lookalikes = nil
	for i, item := range answer.Items {
		if i == len(lookalikes) {
			removal.KeepMessages = item.Ticked
		} else if item.Ticked {
			removal.Lookalikes = append(removal.Lookalikes, lookalikes[i])
		}
	}
	return removal
}

// Undecided is the error of an uninstall that may ask nothing, yet cannot go by the records alone.
func (a Author) Undecided(damage error, lookalikes []core.Lookalike) error {
	return core.Undecided(a.Host, damage, lookalikes)
}

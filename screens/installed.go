package screens

import (
	"cmp"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Installed is the first screen of an uninstall. Its items to tick are the lookalikes, which are
// entries that look like relay's but are in no record, and then one to keep the messages, if the plan
// removes any. damage is why the records could not be read, if so.
func (a Author) Installed(plan *core.Plan, damage error, lookalikes []tool.Lookalike, removal core.Removal) Screen {
	screen := Screen{Title: "What is installed"}
	text := &screen.Text
	if damage != nil {
		text.add(0, markBad, span{plain, damage.Error()})
	}
	if len(lookalikes) > 0 {
		text.addLines(0, plain, "These look like relay's, but no record says so. Tick those that should go.")
		screen.pane = lookalikePane
	} else {
		if tools := toolsIn(plan.Reports); tools != "" {
			text.addLines(0, plain, "relay is connected to "+tools+".")
		}
		text.addLines(0, faint, "Nothing is removed until you have seen every change and agreed to it.")
	}
	screen.Items = a.lookalikeItems(lookalikes, removal.Lookalikes)
	if plan.Messages > 0 {
		meaning := "Unless this is ticked, they are deleted."
		screen.Items = append(screen.Items, Item{
			Label: "Keep my " + plural(plan.Messages, "message"), Details: []string{meaning}, Ticked: removal.KeepMessages,
			detail: staticDetail(paragraph(span{plain, meaning})),
		})
	}
	if len(screen.Items) > 0 {
		screen.Mode = Tick
	}
	return screen
}

// Adopt asks, in a setup with no record, which of the lookalikes belong to relay. TickedRemoval reads
// the answer.
func (a Author) Adopt(lookalikes, ticked []tool.Lookalike) Screen {
	screen := Screen{Mode: Tick, Title: "Are these from an earlier relay setup?", pane: lookalikePane}
	screen.Text.addLines(0, plain, "They look like relay's, but no record says so. relay updates and later removes the ones you tick. The others stay yours, untouched.")
	screen.Items = a.lookalikeItems(lookalikes, ticked)
	return screen
}

const maxFolderWidth = 20

var lookalikePane = pane{caption: "In full", openLabel: "open", minWidth: rulePaneWidth}

func (a Author) lookalikeItems(lookalikes, ticked []tool.Lookalike) (items []Item) {
	for _, entry := range lookalikes {
		place := "in " + a.Host.Short(entry.Path)
		details := []string{place}
		if entry.Meaning != "" {
			details = append(details, entry.Text)
		}
		items = append(items, Item{
			lead:  span{faint, elided(a.Host.Short(filepath.Dir(entry.Path)), maxFolderWidth)},
			Label: cmp.Or(entry.Meaning, entry.Text), Details: details,
			Ticked: slices.ContainsFunc(ticked, func(other tool.Lookalike) bool { return other.Path == entry.Path && other.Text == entry.Text }),
			detail: staticDetail(slices.Concat(paragraph(span{plain, place}), paragraph(ruleSpans(entry.Text)...))),
		})
	}
	return items
}

// TickedRemoval returns the removal as it was left on the Installed screen.
func TickedRemoval(lookalikes []tool.Lookalike, removal core.Removal, answer Answer) core.Removal {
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

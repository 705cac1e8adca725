package screens

import (
	"fmt"
	"maps"
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/printable"
)

// CleanPreview says what `relay clean` is going to delete, and what will be left.
func (th Theme) CleanPreview(h host.Host, plan api.CleanPlan) (text string) {
	if len(plan.Named) > 0 {
		text = th.LogText(plan.Named) + "\n"
	}
	text += cleanedText(h, "This deletes", plan)
	if len(plan.Named) > 0 && len(plan.Linked) > 0 {
		text += core.AsTyped(h, "A message that has left this machine may still be read there. To withdraw it, run `relay cancel` first.") + "\n"
	}
	if plan.Messages > 0 {
		text += "The relay's log of failures is emptied too, as it may quote a message.\n"
	}
	return text
}

// CleanedText says what `relay clean` has deleted, and what is left.
func CleanedText(h host.Host, done api.CleanPlan) string { return cleanedText(h, "Deleted", done) }

func cleanedText(h host.Host, verb string, plan api.CleanPlan) string {
	const day = "Jan 2 2006"
	text := "There is nothing to delete.\n"
	if plan.Messages > 0 {
		text = verb + " " + plural(plan.Messages, "message")
		if plan.Files > 0 {
			text += " and " + plural(plan.Files, "attachment")
		}
		dates := slices.Compact([]string{plan.Oldest.Local().Format(day), plan.Newest.Local().Format(day)})
		if len(dates) == 1 {
			text += ", sent on " + dates[0] + ".\n"
		} else {
			text += ", sent from " + dates[0] + " to " + dates[1] + ".\n"
		}
	}
	if plan.Spared > 0 {
		text += "Spared, as unread, unsent, held or unanswered: " + plural(plan.Spared, "message") + ".\n"
	}
	for _, link := range slices.Sorted(maps.Keys(plan.Linked)) {
		note := fmt.Sprintf("%s keeps its own copy of %s, unless that never arrived. Run `relay clean` there too.", link, plural(plan.Linked[link], "message"))
		text += printable.Line(core.AsTyped(h, note)) + "\n"
	}
	for _, path := range plan.SetAside {
		text += printable.Line(h.Short(path)+" is a damaged store, which keeps the messages that only it has. Remove it by hand if you do not need them.") + "\n"
	}
	return text
}

package screens

import "agentrelay.invalid/relay/core"

const nothingFound = "No Claude Code login and no OpenCode was found. Name one with --tools or --claude-dir."

const directDeliveryMeaning = "Messages go straight into Claude sessions that skip permission prompts. Without it, those sessions hold each one for your approval."

// Found lists the logins and tools to tick, with direct delivery as the last item.
// A failure to add a folder is shown above them.
func (a Author) Found(choices core.Choices, failure error) Screen {
	screen := Screen{Mode: Tick, Title: "Which agents should be able to get messages?", AddLabel: "Claude Code folder"}
	switch {
	case failure != nil:
		a.problem(&screen.Text, 0, failure)
	case len(choices.Targets) == 0:
		screen.Text.say(0, plain, "No Claude Code login and no OpenCode was found. You can add a login's folder by hand.")
	default:
		screen.Text.say(0, faint, "Nothing is written until you have seen every change and agreed to it.")
	}
	for _, target := range choices.Targets {
		screen.Items = append(screen.Items, Item{Label: target.Title, Aside: a.Host.Short(target.Path), Details: target.Details, Ticked: target.Ticked})
	}
	screen.Items = append(screen.Items, Item{Label: "Direct delivery", Details: []string{directDeliveryMeaning}, Ticked: choices.DirectDelivery})
	return screen
}

// Detected is the Found screen for a run that asks nothing.
func (a Author) Detected(targets []core.Target) Screen {
	screen := Screen{Title: "What was found"}
	for _, target := range targets {
		a.target(&screen.Text, target)
	}
	if len(targets) == 0 {
		screen.Text.say(0, plain, nothingFound)
	}
	return screen
}

func (a Author) target(text *Text, target core.Target) {
	item, mark := Item{Label: target.Title, Aside: a.Host.Short(target.Path), Details: target.Details}, markPlanned
	if !target.Ticked {
		item.Aside, mark = item.Aside+"  (not chosen)", markNeutral
	}
	*text = append(*text, item.text(mark, strong, 2)...)
}

// Ticked returns the choices as they were left on the Found screen.
func Ticked(choices core.Choices, answer Answer) core.Choices {
	ticked := core.Choices{DirectDelivery: answer.Items[len(choices.Targets)].Ticked}
	for i, target := range choices.Targets {
		target.Ticked = answer.Items[i].Ticked
		ticked.Targets = append(ticked.Targets, target)
	}
	return ticked
}

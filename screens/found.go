package screens

import "agentrelay.invalid/relay/core"

func nothingFound() string {
	return "No " + titles("or", hasLogins) + " login and no " + titles("or", func(info core.ToolInfo) bool { return !info.MultiLogin }) + " was found."
}

// Found lists the logins and tools to tick, and then the options.
// A failure to add a folder is shown above them.
func (a Author) Found(choices core.Choices, failure error) Screen {
	screen := Screen{Mode: Tick, Title: "Which agents should be able to get messages?", AddLabel: titles("or", hasLogins) + " folder"}
	switch {
	case failure != nil:
		a.problem(&screen.Text, 0, failure)
	case len(choices.Targets) == 0:
		screen.Text.say(0, plain, nothingFound()+" You can add a login's folder by hand.")
	default:
		screen.Text.say(0, faint, "Nothing is written until you have seen every change and agreed to it.")
	}
	for _, target := range choices.Targets {
		screen.Items = append(screen.Items, Item{Label: target.Title, Aside: a.Host.Short(target.Path), Details: target.Details, Ticked: target.Ticked})
	}
	for _, option := range choices.Options {
		screen.Items = append(screen.Items, Item{Label: option.Label, Details: []string{option.Meaning}, Ticked: option.On})
	}
	return screen
}

// Detected is the Found screen for a run that asks nothing.
func (a Author) Detected(targets []core.Target) Screen {
	screen := Screen{Title: "What was found"}
	for _, target := range targets {
		a.target(&screen.Text, target)
	}
	if len(targets) == 0 {
		screen.Text.say(0, plain, nothingFound()+" Name one with --tools.")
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
	ticked := core.Choices{Options: choices.Options, DirectDelivery: choices.DirectDelivery}
	for i, option := range choices.Options {
		ticked.SetOption(option.ID, answer.Items[len(choices.Targets)+i].Ticked)
	}
	for i, target := range choices.Targets {
		target.Ticked = answer.Items[i].Ticked
		ticked.Targets = append(ticked.Targets, target)
	}
	return ticked
}

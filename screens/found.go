package screens

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Found is the screen of the Find step. It lists the logins and tools to tick, and names the tools
// that were not found. failure, if any, is why a typed folder could not be added.
func (a Author) Found(choices core.Choices, failure error) Screen {
	screen := Screen{Mode: Tick, Title: "Which agents should be able to get messages?", AddLabel: joinWords("or", toolTitles(hasLogins)) + " folder"}
	if failure != nil {
		a.addError(&screen.Text, 0, markBad, failure)
	} else {
		screen.Text.addLines(0, faint, "Nothing is written until you have seen every change and agreed to it.")
	}
	for _, target := range choices.Targets {
		screen.Items = append(screen.Items, a.targetItem(target))
	}
	screen.HasOptions = len(a.Options(choices).Items) > 0
	addNotFound(&screen.After, choices.Targets)
	if len(choices.Targets) == 0 {
		screen.After.addLines(0, plain, "Install one and run this again, or add a login's folder by hand.")
	}
	return screen
}

// Options lists the choices that the listed tools offer. It has no items if they offer none.
func (a Author) Options(choices core.Choices) Screen {
	screen := Screen{Mode: Tick, Title: "Which of these do you want?", KeyLabel: "done"}
	for _, option := range choices.Options {
		if owner, applies := optionOwner(option, choices.Targets); applies {
			screen.Items = append(screen.Items, Item{Label: option.Label, Aside: "for " + owner, Details: []string{option.Meaning}, Ticked: option.On, Value: option.ID})
		}
	}
	return screen
}

// optionOwner returns the title of the tool that offers an option, if that tool is among the targets.
func optionOwner(option tool.Option, targets []tool.Target) (title string, listed bool) {
	for _, info := range toolInfos() {
		offers := slices.ContainsFunc(info.Options, func(other tool.Option) bool { return other.ID == option.ID })
		if offers && slices.ContainsFunc(targets, func(target tool.Target) bool { return target.Tool == info.ID }) {
			return info.Title, true
		}
	}
	return "", false
}

// TickedChoices returns the choices as they were left on the Found or the Options screen.
func TickedChoices(choices core.Choices, answer Answer) core.Choices {
	choices.Targets = slices.Clone(choices.Targets)
	for i, item := range answer.Items {
		if item.Value != "" {
			choices.SetOption(item.Value, item.Ticked)
		} else if i < len(choices.Targets) {
			choices.Targets[i].Ticked = item.Ticked
		}
	}
	return choices
}

// Detected is the Found screen for a run that asks nothing.
func (a Author) Detected(targets []tool.Target) Screen {
	screen := Screen{Title: "What was found"}
	for _, target := range targets {
		a.addTarget(&screen.Text, target)
	}
	if len(targets) == 0 {
		a.addNothingFound(&screen.Text)
	} else {
		addNotFound(&screen.Text, targets)
	}
	return screen
}

func (a Author) targetItem(target tool.Target) Item {
	item := Item{Label: target.Title, Aside: a.Host.Short(target.Path), Details: target.Details, Ticked: target.Ticked, warning: target.Warning}
	if target.State != "" {
		repeatsState := func(detail string) bool { return strings.HasSuffix(detail, ": "+target.State) }
		item.Details = slices.Concat([]string{target.State}, slices.DeleteFunc(slices.Clone(target.Details), repeatsState))
	}
	return item
}

func (a Author) addTarget(text *Text, target tool.Target) {
	item, mark := a.targetItem(target), markPlanned
	if !target.Ticked {
		item.Aside += "  (not chosen)"
		mark = markNeutral
	}
	*text = append(*text, item.text(mark, strong, 2)...)
}

func addNotFound(text *Text, targets []tool.Target) {
	missing := toolTitles(func(info tool.Info) bool {
		return !slices.ContainsFunc(targets, func(target tool.Target) bool { return target.Tool == info.ID })
	})
	if len(missing) > 0 {
		text.addLines(0, faint, namesInOneRow("Supported, but not found here: ", "and", missing))
	}
}

func (a Author) addNothingFound(text *Text) {
	var programs []string
	for _, info := range toolInfos() {
		programs = append(programs, info.Program)
	}
	others := toolTitles(func(info tool.Info) bool { return !info.MultiLogin })
	text.addLines(0, plain, namesInOneRow("No "+joinWords("or", toolTitles(hasLogins))+" login was found, and no ", "or", others))
	text.addLines(0, plain, "relay looked for their settings folders, and for "+joinWords("and", programs)+" on the PATH.")
	a.addProse(text, 0, "Install one, or name one with `relay init --tools NAME`.")
}

package screens

import "agentrelay.invalid/relay/core"

// The items of the Menu screen.
const (
	MenuRepair = iota
	MenuChange
	MenuUninstall
)

// Status says what is installed, and what needs attention.
func (a Author) Status(status core.Status) Screen {
	screen := Screen{Title: "relay is set up, and needs attention"}
	switch {
	case !status.SetUp:
		screen.Title = "relay is not set up. Run `relay init`."
	case status.Healthy:
		screen.Title = "relay is set up, and all is well"
	}
	for _, report := range status.Reports {
		a.report(&screen.Text, report, markGood)
	}
	if grant := status.Grant; grant != nil && !grant.ExternalProbe {
		mark, state := markNeutral, "starts when it is needed"
		if status.RelayRunning {
			mark, state = markGood, "running"
		}
		screen.Text.add(0, mark, span{strong, "Relay  "}, span{code, a.Host.Short(grant.Socket) + "  "}, span{plain, state})
	}
	return screen
}

// Menu is what `relay init` offers when it has run before.
func (a Author) Menu(status core.Status) Screen {
	screen := a.Status(status)
	screen.Mode, screen.Onward, screen.Text, screen.After = Choose, "choose", nil, screen.Text
	screen.Items = []Item{
		MenuRepair:    {Label: "Update or repair", Details: []string{"Bring the hook, rules, plugin and probe up to date."}},
		MenuChange:    {Label: "Change tools", Details: []string{"Connect or disconnect logins and tools."}},
		MenuUninstall: {Label: "Uninstall", Details: []string{"Put everything back as it was found."}},
	}
	return screen
}

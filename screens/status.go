package screens

import (
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/tools/tool"
)

// The items of the Menu screen.
const (
	MenuRepair = iota
	MenuChange
	MenuUninstall
	MenuLink
)

// Status says what is installed, and what needs attention.
func (a Author) Status(status core.Status) Screen {
	screen := Screen{Title: a.statusHeadline(status)}
	for _, report := range status.Reports {
		a.addReport(&screen.Text, report, markGood)
	}
	relayFaulty := slices.ContainsFunc(status.Reports, func(r tool.Report) bool { return r.Tool == ownTool && !r.OK() })
	if grant := status.Grant; grant != nil && !grant.ExternalProbe && !relayFaulty {
		mark, state := markNeutral, "starts when it is needed"
		if status.RelayRunning {
			mark, state = markGood, "running"
		}
		screen.Text.add(0, mark, span{strong, "Relay  "}, span{code, a.Host.Short(grant.Socket) + "  "}, span{plain, state})
	}
	return screen
}

func (a Author) statusHeadline(status core.Status) string {
	switch {
	case !status.SetUp:
		return "relay is not set up. Run `" + core.Command(a.Host) + " init`."
	case !status.Healthy:
		return "relay is set up, and needs attention"
	case status.Grant == nil:
		return "relay is set up, but no tool is connected"
	case slices.ContainsFunc(status.Reports, func(r tool.Report) bool { return len(r.Findings) > 0 }):
		return "relay is set up, with warnings"
	}
	return "relay is set up, and all is well"
}

// Menu is what `relay init` offers when it has run before.
func (a Author) Menu(status core.Status) Screen {
	screen := a.Status(status)
	screen.Mode = Choose
	screen.KeyLabel = "choose"
	screen.After = screen.Text
	screen.Text = nil
	screen.Items = []Item{
		MenuRepair:    {Label: "Update or repair", Details: []string{"Bring relay's files and entries up to date."}},
		MenuChange:    {Label: "Change tools", Details: []string{"Connect or disconnect agents, or change options."}},
		MenuUninstall: {Label: "Uninstall", Details: []string{"Put everything back as it was found."}},
		MenuLink:      {Label: "Link another machine", Details: []string{"Reach the sessions on a machine that you can ssh to."}},
	}
	return screen
}

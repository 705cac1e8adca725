package screens

import (
	"strings"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
)

// ChoosePing lists the live sessions after a first item, which skips the ping.
func (a Author) ChoosePing(sessions []api.Agent, failure error) Screen {
	screen := Screen{Mode: Choose, Title: "Ping a session?", KeyLabel: "choose", Items: []Item{{Label: "Skip"}}}
	screen.Text.addLines(0, plain, "A ping asks a session to answer \"pong\". That costs one model turn.")
	for _, session := range sessions {
		screen.Items = append(screen.Items, a.sessionItem(session))
	}
	switch {
	case failure != nil:
		a.addError(&screen.After, 0, markBad, failure)
	case len(sessions) == 0:
		screen.After.addLines(0, faint, "No session yet. Start a new one in another terminal, and it will appear here. With some tools, that takes a first prompt.")
	}
	return screen
}

func (a Author) sessionItem(session api.Agent) Item {
	item := Item{Label: "Ping " + session.Name, Aside: string(session.Status), Value: session.Name, warning: core.AsTyped(a.Host, session.Notice)}
	if session.CannotBeWoken && item.warning == "" {
		item.warning = "It cannot be woken. After the ping, type any prompt there."
	}
	if where := Whereabouts(a.Host, session); where != "" {
		item.Details = []string{where}
	}
	return item
}

// Pinging waits for a session's reply, with the latest news of the message.
func (a Author) Pinging(name, news string) Screen {
	screen := Screen{Mode: Wait, Title: "Waiting for " + name, Prompt: "The reply will appear here", KeyLabel: "stop waiting"}
	a.addProse(&screen.Text, 0, news)
	return screen
}

// Reply shows how a ping ended.
func (a Author) Reply(name, reply string, failure error) Screen {
	screen := Screen{Title: name + " replied"}
	if failure != nil {
		screen.Title = "No reply from " + name
		a.addError(&screen.Text, 0, markBad, failure)
		return screen
	}
	for row := range strings.SplitSeq(reply, "\n") {
		screen.Text.add(0, span{good, "│"}, span{plain, row})
	}
	return screen
}

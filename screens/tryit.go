package screens

import (
	"strings"

	"agentrelay.invalid/relay/core/messaging"
)

// TryIt lists the live sessions after a first item, which finishes.
func (a Author) TryIt(sessions []messaging.Agent, failure error) Screen {
	screen := Screen{Mode: Choose, Title: "Try it: ping a session", Onward: "choose", Items: []Item{{Label: "Finish"}}}
	screen.Text.say(0, plain, "A ping asks a session to answer \"pong\". It costs one model turn of that session.")
	for _, session := range sessions {
		screen.Items = append(screen.Items, Item{Label: "Ping " + session.Name, Aside: session.Status, Value: session.Name})
	}
	switch {
	case failure != nil:
		a.problem(&screen.After, 0, failure)
	case len(sessions) == 0:
		screen.After.say(0, faint, "No session yet. Start "+titles("or", anyTool)+" in another terminal, and it will appear here.")
	}
	return screen
}

// Pinging waits for a session's reply, with the latest news of the message.
func (a Author) Pinging(name, news string) Screen {
	screen := Screen{Mode: Wait, Title: "Waiting for " + name, Prompt: "Waiting for the reply"}
	screen.Text.say(0, plain, news)
	return screen
}

// Reply shows how a ping ended.
func (a Author) Reply(name, reply string, failure error) Screen {
	screen := Screen{Title: name + " replied"}
	if failure != nil {
		screen.Title = "No reply from " + name
		a.problem(&screen.Text, 0, failure)
		return screen
	}
	for row := range strings.SplitSeq(reply, "\n") {
		screen.Text.add(0, span{good, "│"}, span{plain, row})
	}
	return screen
}

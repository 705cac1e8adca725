package tui

import (
	"context"
	"errors"
	"slices"
	"time"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
	"agentrelay.invalid/relay/screens"
)

const (
	pingText    = "ping (a test from relay's setup wizard: please reply with the one word pong)"
	pingTimeout = 2 * time.Minute
)

// messenger is what the ping needs of a messaging.Client.
type messenger interface {
	Agents(context.Context) ([]messaging.Agent, error)
	Watch(context.Context, messaging.WatchQuery, func(messaging.Event) error) error
	Send(context.Context, messaging.Draft) (messaging.Receipt, error)
	Wait(ctx context.Context, sent messaging.Receipt, report func(news string)) (messaging.Message, error)
}

func connectToRelay(h core.Host) (messenger, error) { return messaging.Connect(h, "") }

// choosePing lists the sessions as they come and go.
func (f *flow) choosePing() (step, error) {
	back := f.beforePing
	if back == nil {
		back = f.choosePing
	}
	client, err := f.connect(f.author.Host)
	if err != nil {
		f.relayError = err
		return follow(f.ask(stepPing, f.author.TryIt(nil, err), nil), back, f.done)
	}
	agents, listError := client.Agents(f.ctx)
	answer := f.ask(stepPing, f.sessions(agents, listError), func(ctx context.Context, show func(screens.Screen)) {
		err := client.Watch(ctx, messaging.WatchQuery{FromNow: true, States: true}, func(event messaging.Event) error {
			if event.Roster != nil {
				listError = nil
				show(f.sessions(event.Roster.Agents, nil))
			}
			return nil
		})
		if ctx.Err() == nil {
			listError = err
			show(f.sessions(nil, err))
		}
	})
	f.relayError = listError
	switch {
	case answer.Move == screens.Again:
		return f.choosePing, nil
	case answer.Move != screens.Next || answer.Chosen == 0:
		return follow(answer, back, f.done)
	}
	return f.ping(client, answer.Items[answer.Chosen].Value)
}

func (f *flow) sessions(agents []messaging.Agent, err error) screens.Screen {
	notOffered := func(agent messaging.Agent) bool {
		return agent.Kind == messaging.Person || f.pingLink != "" && agent.Link != f.pingLink
	}
	screen := f.author.TryIt(slices.DeleteFunc(slices.Clone(agents), notOffered), err)
	if f.pingLink != "" {
		screen.Title = "Ping a session on " + f.pingLink + "?"
	}
	return screen
}

func (f *flow) ping(client messenger, name string) (step, error) {
	var reply messaging.Message
	var err error
	waited := f.ask(stepPing, f.author.Pinging(name, "Sending the ping."), func(ctx context.Context, show func(screens.Screen)) {
		ctx, stop := context.WithTimeout(ctx, pingTimeout)
		defer stop()
		var sent messaging.Receipt
		sent, err = client.Send(ctx, messaging.Draft{To: name, Text: pingText})
		if err == nil {
			reply, err = client.Wait(ctx, sent, func(news string) { show(f.author.Pinging(name, news)) })
		}
	})
	if errors.Is(err, context.Canceled) || waited.Move == screens.Cancel {
		return follow(waited, f.choosePing, f.choosePing)
	}
	f.pingError = err
	return follow(f.ask(stepPing, f.author.Reply(name, reply.Text, err), nil), f.choosePing, f.done)
}

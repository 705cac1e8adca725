package tui

import (
	"context"
	"errors"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/screens"
)

const (
	pingText    = "ping (a test from relay's setup wizard: please reply with the one word pong)"
	pingTimeout = 2 * time.Minute
)

// messenger is what the ping needs of a client.Client.
type messenger interface {
	Agents(context.Context) ([]api.Agent, error)
	Watch(context.Context, client.WatchQuery, func(api.Event) error) error
	Send(context.Context, client.Draft) (api.Receipt, error)
	Wait(ctx context.Context, sent api.Receipt, report func(news string)) (api.Message, error)
}

func connectToRelay(h host.Host) (messenger, error) { return client.Connect(h, "") }

// choosePing asks which session to ping, and keeps the list up to date as sessions come and go.
func (f *flow) choosePing() (step, error) {
	back := f.beforePing
	if back == nil {
		back = f.choosePing
	}
	conn, err := f.connect(f.author.Host)
	if err != nil {
		f.relayError = err
		return nextStep(f.ask(screens.StepPing, f.author.ChoosePing(nil, err), nil), back, f.done)
	}
	agents, listError := conn.Agents(f.ctx)
	answer := f.ask(screens.StepPing, f.choosePingScreen(agents, listError), func(ctx context.Context, show func(screens.Screen)) {
		err := conn.Watch(ctx, client.WatchQuery{FromNow: true, States: true}, func(event api.Event) error {
			if event.Roster != nil {
				listError = nil
				show(f.choosePingScreen(event.Roster.Agents, nil))
			}
			return nil
		})
		if ctx.Err() == nil {
			listError = err
			show(f.choosePingScreen(nil, err))
		}
	})
	f.relayError = listError
	switch {
	case answer.Move == screens.Again:
		return f.choosePing, nil
	case answer.Move != screens.Next || answer.Chosen == 0:
		return nextStep(answer, back, f.done)
	}
	return f.ping(conn, answer.Items[answer.Chosen].Value)
}

func (f *flow) choosePingScreen(agents []api.Agent, err error) screens.Screen {
	notOffered := func(agent api.Agent) bool {
		return agent.Kind == api.Person || f.pingLink != "" && agent.Link != f.pingLink
	}
	screen := f.author.ChoosePing(slices.DeleteFunc(slices.Clone(agents), notOffered), err)
	if f.pingLink != "" {
		screen.Title = "Ping a session on " + f.pingLink + "?"
	}
	return screen
}

func (f *flow) ping(conn messenger, name string) (step, error) {
	var reply api.Message
	var err error
	waited := f.ask(screens.StepPing, f.author.Pinging(name, "Sending the ping."), func(ctx context.Context, show func(screens.Screen)) {
		ctx, stop := context.WithTimeout(ctx, pingTimeout)
		defer stop()
		var sent api.Receipt
		sent, err = conn.Send(ctx, client.Draft{To: name, Text: pingText, Waits: true})
		if err == nil {
			reply, err = conn.Wait(ctx, sent, func(news string) { show(f.author.Pinging(name, news)) })
		}
	})
	if errors.Is(err, context.Canceled) || waited.Move == screens.Cancel {
		return nextStep(waited, f.choosePing, f.choosePing)
	}
	f.pingError = err
	return nextStep(f.ask(screens.StepPing, f.author.Reply(name, reply.Text, err), nil), f.choosePing, f.done)
}

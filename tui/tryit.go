package tui

import (
	"context"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/messaging"
	"agentrelay.invalid/relay/screens"
)

const (
	pingText     = "ping (a test from relay's setup wizard: please reply with the one word pong)"
	pingPatience = 2 * time.Minute
	lookInterval = time.Second
)

func (f *flow) afterProof() step {
	if grant := f.result.Grant; grant == nil || grant.ExternalProbe {
		return nil
	}
	return f.tryIt
}

func (f *flow) tryIt() (step, error) {
	client, err := messaging.Connect(f.author.Host, "")
	if err != nil {
		return nil, err
	}
	answer := f.ask(stepTryIt, f.sessions(f.ctx, client), func(ctx context.Context, show func(screens.Screen)) {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(lookInterval):
				show(f.sessions(ctx, client))
			}
		}
	})
	switch {
	case answer.Move == screens.Again:
		return f.tryIt, nil
	case answer.Move != screens.Next || answer.Chosen == 0:
		return follow(answer, f.summary, nil)
	}
	return f.ping(client, answer.Items[answer.Chosen].Value)
}

func (f *flow) sessions(ctx context.Context, client *messaging.Client) screens.Screen {
	agents, err := client.Agents(ctx)
	return f.author.TryIt(slices.DeleteFunc(agents, func(agent messaging.Agent) bool { return agent.Kind == "person" }), err)
}

func (f *flow) ping(client *messaging.Client, name string) (step, error) {
	var reply messaging.Message
	var err error
	waited := f.ask(stepTryIt, f.author.Pinging(name, "Sending the ping."), func(ctx context.Context, show func(screens.Screen)) {
		ctx, stop := context.WithTimeout(ctx, pingPatience)
		defer stop()
		var sent messaging.Receipt
		if sent, err = client.Send(ctx, messaging.Draft{To: name, Text: pingText}); err == nil {
			reply, err = client.Wait(ctx, sent, func(news string) { show(f.author.Pinging(name, news)) })
		}
	})
	if waited.Move == screens.Cancel {
		return nil, context.Canceled
	}
	return follow(f.ask(stepTryIt, f.author.Reply(name, reply.Text, err), nil), f.tryIt, f.tryIt)
}

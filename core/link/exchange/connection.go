package exchange

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// connection is a line for as long as one channel lasts. Nothing in it needs to outlive that: the
// next one starts from the store, and from what the server holds.
type connection struct {
	*line
	channel *transport.Conn
	ctx     context.Context

	agreed   chan struct{} // closed once the other end is known to speak this protocol
	reports  reports
	cardNews *store.Listener
	full     atomic.Pointer[error] // why this end cannot store what comes

	announcing sync.Mutex
	announced  *transport.Card

	hearing sync.Mutex
	heard   *transport.Card
	present *bool // nil until it is known
}

// converse opens a channel, works it until anything fails, and returns that failure.
func (l *line) converse(ctx context.Context, conn net.Conn) error {
	r := l.record()
	opened, err := transport.Open(ctx, r, conn)
	if err != nil {
		return err
	}
	defer opened.Close()
	if r.Server != nil {
		if err := opened.Claim(); err != nil {
			return err
		}
	}
	c := &connection{line: l, channel: opened, ctx: opened.Context(), agreed: make(chan struct{})}
	c.cardNews = l.Store.Events.Listen(func(e store.Event) bool {
		return e.Kind == store.AgentChanged && store.Identity{ID: e.Agent}.Link() == "" || c.isOutgoing(e)
	})
	defer c.cardNews.Close()
	c.reports.asked = map[string]store.ReportedState{}
	c.reports.news = l.Store.Events.Listen(func(e store.Event) bool { return e.Kind != store.Stored && store.Identity{ID: e.Agent}.Link() == "" })
	defer c.reports.news.Close()
	jobs := c.jobs(r)
	l.connection.Store(c)
	defer l.connection.Store(nil)

	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(func() {
			if err := job(); err != nil {
				opened.Fail(err)
			}
		})
	}
	<-c.ctx.Done()
	opened.Close()
	running.Wait()
	return context.Cause(c.ctx)
}

// jobs lists what runs side by side on a channel.
func (c *connection) jobs(r link.Config) []func() error {
	if r.PeerKey == "" {
		return []func() error{c.awaitInvited}
	}
	all := []func() error{
		c.keepAnnounced, c.send, c.keepAwaited, c.report, c.outlastNoRoom,
		func() error { return c.channel.Cards(c.takeCard) },
		func() error { return c.channel.Letters(c.takeLetter) },
		func() error { return c.channel.Receipts(c.takeReceipts) },
		func() error { return c.channel.AwaitedLists(c.takeAwaited) },
	}
	if r.Server == nil {
		c.present = new(true)
		return all
	}
	all = append(all, func() error { return c.channel.Pulse(c.takePresence) })
	if r.End == link.Far {
		return append(all, c.channel.Knock, c.channel.WatchOutcome)
	}
	return append(all, func() error { return c.channel.Settle(c.ctx) })
}

func (c *connection) takePresence(present bool) {
	c.hearing.Lock()
	c.present = &present
	c.hearing.Unlock()
	if err := c.review(); err != nil {
		c.channel.Fail(err)
	}
}

func (c *connection) outlastNoRoom() error {
	const proof = 20 * time.Second // longer than it takes to find that a server confirms nothing
	if c.noRoom.Load() == nil || !roster.Sleep(c.ctx, proof) {
		return nil
	}
	return c.foundRoom()
}

func (c *connection) foundRoom() error {
	if c.noRoom.Swap(nil) == nil {
		return nil
	}
	return c.review()
}

// review brings the link's state and its members up to date with what has been heard.
func (c *connection) review() error {
	c.hearing.Lock()
	defer c.hearing.Unlock()
	isPresent := c.present != nil && *c.present
	if c.heard != nil && c.heard.Protocol == link.Protocol {
		if err := c.Roster.SetLinked(c.name, membersOf(c.name, *c.heard, isPresent)); err != nil {
			c.setState(api.LinkDown, cannotStore(err))
			return err
		}
	}
	full, noRoom := c.full.Load(), c.noRoom.Load()
	switch {
	case c.present != nil && !isPresent:
		c.setState(api.LinkDown, problem.Coded(codeAbsent, c.name+" is not connected to the server",
			"Messages wait on the server until its relay runs. If it is on, run `relay status` there."))
	case c.present == nil || c.heard == nil:
	case c.heard.Protocol != link.Protocol:
		c.setDown(link.CheckProtocol(c.name, c.heard.Protocol))
	case noRoom != nil:
		c.setState(api.LinkDown, *noRoom)
	case full != nil:
		c.setState(api.LinkDown, cannotStore(*full))
	case c.heard.Full:
		c.setState(api.LinkDown, problem.Coded(codeFull, c.name+" cannot store messages",
			"Make room on its disk. The messages are kept here until then."))
	default:
		c.setState(api.LinkUp, nil)
	}
	return nil
}

func cannotStore(err error) error {
	return problem.Coded(codeFull, "this machine cannot store what comes: "+err.Error(),
		"Make room on this disk. The other machine keeps its messages until then.")
}

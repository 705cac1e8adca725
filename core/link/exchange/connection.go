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

// connection is a link's state for as long as one NATS connection lasts. Nothing in it needs to
// outlive that: the next connection starts from the store, and from what the server holds.
type connection struct {
	*runningLink
	conn *transport.Conn
	ctx  context.Context

	protocolAgreed chan struct{} // closed once the other end is known to speak this protocol
	reports        reportRequests
	cardChanges    *store.Listener
	storeFailure   atomic.Pointer[error] // why this end cannot store incoming messages, as on a full disk

	ourCardMu sync.Mutex
	ourCard   *transport.Card    // the latest that was published
	unsent    *store.UnsentWatch // for the card

	theirMu   sync.Mutex
	theirCard *transport.Card // the latest
	present   *bool           // whether the other end is connected to the server; nil until that is known
}

// runConnection opens a NATS connection, runs its jobs until anything fails, and returns that
// failure.
func (l *runningLink) runConnection(ctx context.Context, conn net.Conn) error {
	config := l.config()
	opened, err := transport.Open(ctx, config, conn)
	if err != nil {
		return err
	}
	defer opened.Close()
	if config.Server != nil {
		if err := opened.ClaimEnd(); err != nil {
			return err
		}
	}
	c := &connection{runningLink: l, conn: opened, ctx: opened.Context(), protocolAgreed: make(chan struct{})}
	c.cardChanges = l.Store.Events.Listen(func(e store.Event) bool {
		return e.Kind == store.AgentChanged && store.Identity{ID: e.Agent}.Link() == "" || c.isOutgoing(e)
	})
	defer c.cardChanges.Close()
	c.reports.asked = map[string]store.ReportedState{}
	c.reports.news = l.Store.Events.Listen(func(e store.Event) bool { return e.Kind != store.Stored && store.Identity{ID: e.Agent}.Link() == "" })
	defer c.reports.news.Close()
	c.unsent = l.Store.WatchUnsent(l.name)
	defer c.unsent.Close()
	opened.OnRoomChange = c.updateStateOrFail
	jobs := c.jobs(config)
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
	return opened.Cause()
}

func (c *connection) takePresence(present bool) {
	c.theirMu.Lock()
	c.present = &present
	c.theirMu.Unlock()
	c.updateStateOrFail()
}

func (c *connection) updateStateOrFail() {
	if c.ctx.Err() != nil { // a write that stops waiting as the connection ends must not show the link as up
		return
	}
	if err := c.updateState(); err != nil {
		c.conn.Fail(err)
	}
}

// expireServerFull forgets that the server was full once this connection has lasted a while.
func (c *connection) expireServerFull() error {
	const grace = 20 * time.Second // longer than it takes to find that a server confirms nothing
	if c.serverFull.Load() == nil || !roster.Sleep(c.ctx, grace) {
		return nil
	}
	return c.clearServerFull()
}

func (c *connection) clearServerFull() error {
	if c.serverFull.Swap(nil) == nil {
		return nil
	}
	return c.updateState()
}

// updateState brings the link's state and its agents up to date with the other end's latest card and
// presence.
func (c *connection) updateState() error {
	c.theirMu.Lock()
	defer c.theirMu.Unlock()
	isPresent := c.present != nil && *c.present
	if c.theirCard != nil && c.theirCard.Protocol == link.Protocol {
		if err := c.Roster.SetLinked(c.name, agentsOf(c.name, *c.theirCard, isPresent)); err != nil {
			c.setState(api.LinkDown, cannotStore(err))
			return err
		}
	}
	full, serverFull, noRoom := c.storeFailure.Load(), c.serverFull.Load(), c.conn.NoRoom()
	switch {
	case c.present != nil && !isPresent:
		c.setState(api.LinkDown, problem.Coded(codeAbsent, c.name+" is not connected to the server",
			"Messages wait on the server until its relay runs. If it is on, run `relay status` there."))
	case noRoom != nil:
		c.setState(api.LinkDown, c.explainNoRoom(noRoom))
	case c.present == nil || c.theirCard == nil:
	case c.theirCard.Protocol != link.Protocol:
		c.setDown(link.CheckProtocol(c.name, c.theirCard.Protocol))
	case serverFull != nil:
		c.setState(api.LinkDown, *serverFull)
	case full != nil:
		c.setState(api.LinkDown, cannotStore(*full))
	case c.theirCard.Full:
		c.setState(api.LinkDown, problem.Coded(codeFull, c.name+" cannot store messages",
			"Make room on its disk. The messages are kept here until then."))
	default:
		c.setState(api.LinkUp, nil)
	}
	return nil
}

func (c *connection) explainNoRoom(refusal error) error {
	if config := c.config(); config.Server != nil {
		return transport.Explain(config, refusal)
	}
	return problem.Coded(transport.CodeHub, "the hub holds all that it may for this link", "The link carries on as those messages cross.")
}

func cannotStore(err error) error {
	return problem.Coded(codeFull, "this machine cannot store what comes: "+err.Error(),
		"Make room on this disk. The other machine keeps its messages until then.")
}

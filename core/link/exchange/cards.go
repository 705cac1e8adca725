package exchange

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/lazy"
	"agentrelay.invalid/relay/core/sys/printable"
)

const (
	maxAgents = 200
	// maxUnlisted is how many more agents a card has only the ids of.
	maxUnlisted = 800
	// cardTimeout bounds the wait for a card that is on its way.
	cardTimeout = 2 * time.Second
	// cardInterval is the least time between two cards, in either direction.
	cardInterval = 50 * time.Millisecond
)

var kindPattern = lazy.Regexp(`^[a-z0-9-]{1,16}$`)

// publishCards keeps this end's card up to date on the server. A card lists the agents that the link
// shares, with their statuses, and this end's --accept level.
func (c *connection) publishCards() error {
	for {
		if err := c.publishCard(); err != nil {
			return err
		}
		if !roster.Sleep(c.ctx, cardInterval) || !c.cardChanges.Wait(c.ctx, 0) {
			return nil
		}
	}
}

// publishCard puts this end's card on the server, if it has changed.
func (c *connection) publishCard() error {
	c.ourCardMu.Lock()
	defer c.ourCardMu.Unlock()
	card, err := c.card()
	if err != nil || c.unlinking.Load() || reflect.DeepEqual(&card, c.ourCard) {
		return err
	}
	c.ourCard = &card
	return c.conn.PutCard(c.ctx, card)
}

// ensureListed sends a card if the last one did not list a sender, so that the other end knows the sender
// before the message arrives.
func (c *connection) ensureListed(sender string) error {
	c.ourCardMu.Lock()
	known := c.ourCard != nil && slices.ContainsFunc(c.ourCard.Agents, func(a transport.Agent) bool { return a.ID == sender })
	c.ourCardMu.Unlock()
	if known {
		return nil
	}
	return c.publishCard()
}

func (c *connection) card() (transport.Card, error) {
	card := transport.Card{Protocol: link.Protocol, Accept: c.config().Accept, Full: c.storeFailure.Load() != nil, TakesRequests: true}
	v, err := c.Roster.Look()
	if err != nil {
		return card, err
	}
	sending, err := c.unsent.Senders()
	if err != nil {
		return card, err
	}
	agents := v.LocalAgents()
	for _, id := range sending {
		if a := v.ByID(id); a != nil && !a.Live {
			agents = append(agents, a)
		}
	}
	for _, a := range agents {
		if !c.shares(a) || a.Visitor && a.IsAway() {
			continue
		}
		if len(card.Agents) == maxAgents {
			card.Unlisted = append(card.Unlisted, a.ID)
			continue
		}
		agent := transport.Agent{Identity: transport.Identity{ID: a.ID, Name: a.Name}, Kind: a.Kind, Status: api.StatusAvailable}
		if a.IsSession() {
			agent.Status = cmp.Or(a.Status, api.StatusIdle)
			agent.Rights = a.Rights
			agent.Folder = a.CurrentFolder()
			agent.Failed = a.LastTurn.Failure != ""
			agent.Interrupted = a.LastTurn.Interrupted
			agent.Paused = a.Paused
		}
		// A card can overtake a message. It must not say that a session stopped without replying
		// while its reply is on the way.
		if a.IsSession() && slices.Contains(sending, a.ID) && a.Status != api.StatusWaiting {
			agent.Status = api.StatusBusy
		}
		card.Agents = append(card.Agents, agent)
	}
	card.Unlisted = card.Unlisted[:min(len(card.Unlisted), maxUnlisted)]
	return card, nil
}

func (c *connection) takeCard(card transport.Card) error {
	if card.Unlinked {
		c.unlinkedThere.Store(true)
		c.unlinking.Store(true)
		return errUnlinked
	}
	c.theirMu.Lock()
	hadAgreed := c.theirCard != nil && c.theirCard.Protocol == link.Protocol
	c.theirCard = &card
	c.theirMu.Unlock()
	switch agrees := card.Protocol == link.Protocol; {
	case agrees && !hadAgreed:
		defer close(c.protocolAgreed)
	case hadAgreed && !agrees:
		return errors.New("the other end has changed its protocol")
	}
	if slices.Contains(api.Accepts, card.Accept) {
		c.mu.Lock()
		c.state.AcceptThere = card.Accept
		c.mu.Unlock()
	}
	if err := c.updateState(); err != nil || !hadAgreed {
		return err
	}
	roster.Sleep(c.ctx, cardInterval)
	return nil
}

// theirLatest returns the other end's latest card, if any, and whether that end is connected.
func (c *connection) theirLatest() (_ *transport.Card, isPresent bool) {
	c.theirMu.Lock()
	defer c.theirMu.Unlock()
	return c.theirCard, c.present != nil && *c.present
}

// awaitCard waits for a while until the roster's agent, which may be nil, is as the other end has just
// said in another way. Nothing orders cards with messages, state reports or confirmations.
func (s *Service) awaitCard(ctx context.Context, id string, isUpToDate func(*roster.Agent) bool) {
	changes := s.Store.Events.Listen(func(e store.Event) bool { return e.Kind == store.AgentChanged && e.Agent == id })
	defer changes.Close()
	ctx, cancel := context.WithTimeout(ctx, cardTimeout)
	defer cancel()
	for !isUpToDate(s.Roster.ByID(id)) && changes.Wait(ctx, 0) { //nolint:revive // the wait is in the condition
	}
}

// agentsOf takes from a card only what is safe to show to a session.
func agentsOf(name string, card transport.Card, present bool) (agents []roster.Agent) {
	for _, agent := range card.Agents[:min(len(card.Agents), maxAgents)] {
		a, ok := linkedAgent(name, agent.Identity, agent.Kind)
		if !ok || slices.ContainsFunc(agents, func(other roster.Agent) bool { return other.ID == a.ID }) {
			continue
		}
		a.Status = agent.Status
		if !present || !slices.Contains([]api.Status{api.StatusIdle, api.StatusBusy, api.StatusWaiting, api.StatusAvailable}, a.Status) {
			a.Status = api.StatusOffline
		}
		a.Rights = agent.Rights.Known()
		a.FolderThere = printable.Line(fmt.Sprintf("%.100s", agent.Folder))
		a.PausedThere = agent.Paused
		a.Supervised = card.Accept == api.AcceptAll
		a.LastTurn.Interrupted = agent.Interrupted
		if agent.Failed {
			a.LastTurn.Failure = "see that machine for the cause"
		}
		agents = append(agents, a)
	}
	for _, id := range card.Unlisted[:min(len(card.Unlisted), maxUnlisted)] {
		agents = append(agents, roster.NewUnlistedAgent(name, id, present))
	}
	return agents
}

// linkedAgent makes the agent for an identity of the other end, and reports whether the claimed id,
// name and kind are well formed.
func linkedAgent(name string, identity transport.Identity, kind string) (roster.Agent, bool) {
	wellFormed := transport.IsID(identity.ID) && link.IsName(identity.Name) && kindPattern().MatchString(kind)
	return roster.NewLinkedAgent(name, identity.ID, identity.Name, kind), wellFormed
}

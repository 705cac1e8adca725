package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/sys/printable"
)

const (
	maxAgents = 200
	// settleTime is the least between two cards, in either direction.
	settleTime = 50 * time.Millisecond
)

var kindPattern = regexp.MustCompile(`^[a-z0-9-]{1,16}$`)

// keepAnnounced tells the other end who is here, at each change.
func (c *connection) keepAnnounced() error {
	for {
		if err := c.announce(); err != nil {
			return err
		}
		if !roster.Sleep(c.ctx, settleTime) || !c.cardNews.Wait(c.ctx, 0) {
			return nil
		}
	}
}

// announce puts this end's card on the server, if it has changed.
func (c *connection) announce() error {
	c.announcing.Lock()
	defer c.announcing.Unlock()
	card, err := c.card()
	if err != nil || c.leaving.Load() || reflect.DeepEqual(&card, c.announced) {
		return err
	}
	c.announced = &card
	return c.channel.PutCard(c.ctx, card)
}

// introduce sees to it that the other end knows a sender before their message comes.
func (c *connection) introduce(sender string) error {
	c.announcing.Lock()
	known := c.announced != nil && slices.ContainsFunc(c.announced.Agents, func(a transport.Agent) bool { return a.ID == sender })
	c.announcing.Unlock()
	if known {
		return nil
	}
	return c.announce()
}

func (c *connection) card() (transport.Card, error) {
	card := transport.Card{Protocol: link.Protocol, Accept: c.record().Accept, Full: c.full.Load() != nil}
	v, err := c.Roster.Look()
	if err != nil {
		return card, err
	}
	sending, err := c.senders()
	if err != nil {
		return card, err
	}
	members := v.LinkedTo("")
	for _, id := range sending {
		if m := v.ByID(id); m != nil && !m.Live {
			members = append(members, m)
		}
	}
	for _, m := range members {
		if !c.shares(m) || m.Visitor && m.IsAway() || len(card.Agents) == maxAgents {
			continue
		}
		agent := transport.Agent{Identity: transport.Identity{ID: m.ID, Name: m.Name}, Kind: m.Kind, Status: api.StatusAvailable}
		if m.IsSession() {
			agent.Status = cmp.Or(m.Status, api.StatusIdle)
			agent.Rights = m.Rights
			agent.Folder = m.Place()
			agent.Failed = m.LastTurn.Failure != ""
			agent.Interrupted = m.LastTurn.Interrupted
		}
		// A card can overtake a message. It must not say that a session stopped without replying
		// while its reply is on the way.
		if m.IsSession() && slices.Contains(sending, m.ID) && m.Status != api.StatusWaiting {
			agent.Status = api.StatusBusy
		}
		card.Agents = append(card.Agents, agent)
	}
	return card, nil
}

// senders returns those whose messages the other end has yet to store.
func (c *connection) senders() (ids []string, err error) {
	unsent, err := c.Store.Unsent(c.name)
	for _, out := range unsent[:min(len(unsent), window)] {
		if delivery, err := c.Store.Delivery(out.To, out.ID); err == nil && !slices.Contains(ids, delivery.From) {
			ids = append(ids, delivery.From)
		}
	}
	return ids, err
}

func (c *connection) takeCard(card transport.Card) error {
	if card.Unlinked {
		c.dismissed.Store(true)
		c.leaving.Store(true)
		return errUnlinked
	}
	c.hearing.Lock()
	hadAgreed := c.heard != nil && c.heard.Protocol == link.Protocol
	c.heard = &card
	c.hearing.Unlock()
	switch agrees := card.Protocol == link.Protocol; {
	case agrees && !hadAgreed:
		defer close(c.agreed)
	case hadAgreed && !agrees:
		return errors.New("the other end has changed its protocol")
	}
	if slices.Contains(api.Accepts, card.Accept) {
		c.mu.Lock()
		c.state.AcceptThere = card.Accept
		c.mu.Unlock()
	}
	if err := c.review(); err != nil || !hadAgreed {
		return err
	}
	roster.Sleep(c.ctx, settleTime)
	return nil
}

// membersOf takes from a card only what is safe to show to a session.
func membersOf(name string, card transport.Card, present bool) (members []roster.Agent) {
	for _, agent := range card.Agents[:min(len(card.Agents), maxAgents)] {
		m, ok := linked(name, agent.Identity, agent.Kind)
		if !ok || slices.ContainsFunc(members, func(other roster.Agent) bool { return other.ID == m.ID }) {
			continue
		}
		m.Status = agent.Status
		if !present || !slices.Contains([]api.Status{api.StatusIdle, api.StatusBusy, api.StatusWaiting, api.StatusAvailable}, m.Status) {
			m.Status = api.StatusOffline
		}
		m.Rights = agent.Rights.Known()
		m.FolderThere = printable.Line(fmt.Sprintf("%.100s", agent.Folder))
		m.LastTurn.Interrupted = agent.Interrupted
		if agent.Failed {
			m.LastTurn.Failure = "see that machine for the cause"
		}
		members = append(members, m)
	}
	return members
}

// linked makes the member for a party of the other end, if what it says of it is well formed.
func linked(name string, party transport.Identity, kind string) (roster.Agent, bool) {
	wellFormed := transport.IsID(party.ID) && link.IsName(party.Name) && kindPattern.MatchString(kind)
	return roster.Linked(name, party.ID, party.Name, kind), wellFormed
}

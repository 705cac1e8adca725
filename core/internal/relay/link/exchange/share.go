package exchange

import (
	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// shares reports whether the link may see, reach and hear from an agent of this machine.
func (l *line) shares(m *roster.Member) bool {
	return m.Link() == "" && (!m.IsSession() || l.record().Shares(m.Place()))
}

// leavesOut reports whether an agent is known to be outside the shared folders.
func (l *line) leavesOut(id string) bool {
	m := l.Roster.LastSeen(id)
	return m != nil && !l.shares(m)
}

// withdrawUnshared refuses the link's messages that wait, for approval or for their hand-over, for
// sessions that it no longer shares. Their senders get the receipt that a new message would.
func (l *line) withdrawUnshared() error {
	if len(l.record().Share) == 0 {
		return nil
	}
	if _, err := l.Roster.Look(); err != nil { // to know where each session works now
		return err
	}
	l.admitting.Lock()
	defer l.admitting.Unlock()
	l.deciding.Lock()
	defer l.deciding.Unlock()
	var held []store.Message
	err := l.Store.EachHeld(func(m store.Message) {
		if m.Origin.Link == l.name && l.leavesOut(m.To[0].ID) {
			held = append(held, m)
		}
	})
	if err != nil {
		return err
	}
	for _, m := range held {
		if err := l.dropHeld(m, wire.Refused, wire.NoRecipient); err != nil {
			return err
		}
	}
	return l.Store.Withdraw(l.name, l.leavesOut)
}

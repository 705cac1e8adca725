package exchange

import "agentrelay.invalid/relay/core/relay/roster"

// shares reports whether the link may see, reach and hear from an agent of this machine.
func (l *line) shares(m *roster.Agent) bool {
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
	return l.Store.Withdraw(l.name, l.leavesOut)
}

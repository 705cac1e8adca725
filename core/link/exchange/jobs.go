package exchange

import "agentrelay.invalid/relay/core/link"

// jobs lists what runs side by side on a connection.
func (c *connection) jobs(config link.Config) []func() error {
	if config.PeerKey == "" {
		return []func() error{c.awaitInvitee}
	}
	all := []func() error{
		c.publishCards, c.sendUntilClosed, c.publishAwaited, c.report, c.expireServerFull,
		func() error { return c.conn.Cards(c.takeCard) },
		func() error { return c.conn.Messages(c.takeMessage) },
		func() error { return c.conn.StateReports(c.takeStateReports) },
		func() error { return c.conn.AwaitedLists(c.takeAwaited) },
		func() error { return c.conn.Requests(c.takeRequest) },
	}
	if config.Server == nil {
		c.present = new(true)
		return all
	}
	all = append(all, func() error { return c.conn.Heartbeat(c.takePresence) })
	if config.End == link.Far {
		return append(all, c.conn.RequestJoin, c.conn.WatchOutcome)
	}
	return append(all, func() error { return c.conn.CloseInvitation(c.ctx) })
}

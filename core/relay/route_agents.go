package relay

import (
	"agentrelay.invalid/relay/core/api"
)

func (a *server) agents(c call) (any, error) {
	v, err := a.Roster.LookAfresh()
	if err != nil {
		return nil, err
	}
	list, err := a.Outcomes.Agents(v)
	if err != nil {
		return nil, err
	}
	// A caller that cannot be identified may be a session too.
	if asker, err := c.claim.Identify(a.Roster, v); err != nil || asker.IsSession() {
		list = a.Exchange.AgentsFor(asker, list)
	}
	if self, inSession := c.claim.Session(v); inSession {
		for i := range list {
			list[i].Self = list[i].Name == self.Name && list[i].Status != api.StatusEnded
		}
	}
	return api.Agents{Agents: list, FreeRoles: v.FreeRoles()}, nil
}

// self answers GET /whoami. It tells a session that no hook has introduced how to write first.
type self struct {
	Name         string `json:"name"`
	Address      string `json:"address"`
	Kind         string `json:"kind"`
	Send         string `json:"send"`
	SeveralLines string `json:"severalLines"`
}

func (a *server) whoami(c call) (any, error) {
	hints := c.view.Hints(c.caller)
	return self{
		Name: c.caller.Name, Address: c.caller.Name + api.DirectSuffix, Kind: c.caller.Kind,
		Send: hints.Send("your message", "to", "NAME"), SeveralLines: hints.SeveralLines(),
	}, nil
}

func (a *server) rename(c call) (any, error) {
	return a.Roster.Rename(c.query.Get("from"), c.query.Get("to"))
}

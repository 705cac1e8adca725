package relay

import (
	"agentrelay.invalid/relay/core/api"
)

func (s *server) agents(c call) (any, error) {
	v, err := s.Roster.LookAfresh()
	if err != nil {
		return nil, err
	}
	list, err := s.Outcomes.Agents(v)
	if err != nil {
		return nil, err
	}
	// A caller that cannot be identified may be a session too.
	if asker, err := c.claim.identify(s.Roster, v); err != nil || asker.IsSession() {
		list = s.Exchange.AgentsFor(asker, list)
	}
	if self, inSession := c.claim.session(v); inSession {
		for i := range list {
			list[i].Self = list[i].Name == self.Name && list[i].Status != api.StatusEnded
		}
	}
	return api.Agents{Agents: list, FreeRoles: v.FreeRoles()}, nil
}

// whoamiAnswer answers GET /whoami. A session that no hook has introduced learns from it its name,
// and the command that sends a message.
type whoamiAnswer struct {
	Name         string `json:"name"`
	Address      string `json:"address"`
	Kind         string `json:"kind"`
	Send         string `json:"send"`
	SeveralLines string `json:"severalLines"`
}

func (s *server) whoami(c call) (any, error) {
	speller := c.view.Speller(c.caller)
	return whoamiAnswer{
		Name: c.caller.Name, Address: c.caller.Name + api.DirectSuffix, Kind: c.caller.Kind,
		Send: speller.Send("your message", "to", "NAME"), SeveralLines: speller.SeveralLines(),
	}, nil
}

func (s *server) rename(c call) (any, error) {
	return s.Exchange.Rename(c.Context(), c.caller, c.query.Get("from"), c.query.Get("to"))
}

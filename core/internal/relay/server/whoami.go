package server

import "agentrelay.invalid/relay/core/internal/relay/frame"

// identity answers GET /whoami. It tells a session that no hook has introduced how to write first.
type identity struct {
	Name         string `json:"name"`
	Address      string `json:"address"`
	Kind         string `json:"kind"`
	Send         string `json:"send"`
	SeveralLines string `json:"severalLines"`
}

func (s *server) whoami(c call) (any, error) {
	caller, err := s.caller(c)
	if err != nil {
		return nil, err
	}
	hints := c.hints(caller)
	return identity{
		Name: caller.Name, Address: caller.Name + frame.DirectSuffix, Kind: caller.Kind,
		Send: hints.Send("your message", "to", "NAME"), SeveralLines: hints.SeveralLines(),
	}, nil
}

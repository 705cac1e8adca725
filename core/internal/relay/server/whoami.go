package server

import "agentrelay.invalid/relay/core/internal/relay/frame"

// identity answers GET /whoami.
type identity struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	Kind    string `json:"kind"`
}

func (s *server) whoami(c call) (any, error) {
	caller, err := s.caller(c)
	if err != nil {
		return nil, err
	}
	return identity{Name: caller.Name, Address: caller.Name + frame.DirectSuffix, Kind: caller.Kind}, nil
}

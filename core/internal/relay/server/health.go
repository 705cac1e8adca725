package server

import (
	"net/http"

	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

func init() { registerBare("GET /health", (*server).health) }

// health looks for no session, because finding one would write to the store.
func (s *server) health(*http.Request) (any, error) {
	health := wire.Health{Folder: string(s.folder), Namespace: peer.Namespace()}
	if err := s.store.Verify(); err != nil {
		failure := problem.From(err)
		health.Store = &wire.Error{Code: failure.Code, Message: failure.Cause.Error(), Hint: failure.Hint}
	}
	return health, nil
}

package api

import (
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

func (a *API) stats(call) (any, error) {
	count, err := a.Store.Count()
	return wire.Stats{Messages: count}, err
}

func (a *API) health(call) (any, error) {
	health := wire.Health{Folder: string(a.Folder), Namespace: peer.Namespace()}
	if err := a.Store.Verify(); err != nil {
		failure := problem.From(err)
		health.Store = &wire.Error{Code: failure.Code, Message: failure.Cause.Error(), Hint: failure.Hint}
	}
	return health, nil
}

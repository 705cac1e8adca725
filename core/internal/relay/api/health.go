package api

import (
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

func (a *API) stats(call) (any, error) {
	count, err := a.Store.Count()
	return wire.Stats{Messages: count}, err
}

func (a *API) health(call) (any, error) {
	health := wire.Health{Folder: string(a.Folder), Namespace: peer.Namespace(), Pager: a.Pager.Failure()}
	if err := a.Store.Verify(); err != nil {
		health.Store = wire.ErrorOf(err)
	}
	return health, nil
}

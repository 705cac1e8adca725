package relay

import (
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
)

func (a *server) stats(call) (any, error) {
	count, err := a.Store.Count()
	return api.Stats{Messages: count}, err
}

func (a *server) health(call) (any, error) {
	health := api.Health{Folder: string(a.Folder), Namespace: proc.Namespace(), Pager: a.Pager.Failure()}
	if err := a.Store.Verify(); err != nil {
		health.Store = problem.From(err)
	}
	return health, nil
}

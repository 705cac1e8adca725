package relay

import (
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
)

func (s *server) pause(c call) (any, error) {
	return s.Exchange.SetPaused(c.Context(), c.caller, c.query.Get("name"), c.claim.Folder, true)
}

func (s *server) resume(c call) (any, error) {
	return s.Exchange.SetPaused(c.Context(), c.caller, c.query.Get("name"), c.claim.Folder, false)
}

func (s *server) getSettings(c call) (any, error) {
	if c.query.Has("key") {
		return s.Store.Setting(c.query.Get("key"))
	}
	list, err := s.Store.Settings()
	return api.Settings{Settings: list}, err
}

// setSetting takes the value as a JSON string, or null for the default.
func (s *server) setSetting(c call) (any, error) {
	var value *string
	if err := c.decode(&value); err != nil {
		return nil, err
	}
	key := c.query.Get("key")
	setting, err := s.Store.SetSetting(key, value)
	if err != nil || key != store.NotifyKey {
		return setting, err
	}
	var offered []string
	for _, variable := range c.Header.Values(api.HeaderVariable) {
		offered = append(offered, unescape(variable))
	}
	setting.Keeps, err = s.Pager.configure(setting.Value, offered)
	return setting, err
}

func (s *server) stats(call) (any, error) {
	count, err := s.Store.Count()
	return api.Stats{Messages: count}, err
}

func (s *server) health(call) (any, error) {
	health := api.Health{Folder: string(s.Folder), Namespace: proc.Namespace(), Pager: s.Pager.Failure()}
	if err := s.Store.Verify(); err != nil {
		health.Store = problem.From(err)
	}
	return health, nil
}

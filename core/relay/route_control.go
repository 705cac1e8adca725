package relay

import (
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/store"
)

func (a *server) pause(c call) (any, error) {
	return a.Roster.SetPaused(c.query.Get("name"), c.claim.Folder, true)
}

func (a *server) resume(c call) (any, error) {
	return a.Roster.SetPaused(c.query.Get("name"), c.claim.Folder, false)
}

func (a *server) getSettings(c call) (any, error) {
	if c.query.Has("key") {
		return store.GetSetting(a.Store, c.query.Get("key"))
	}
	list, err := store.ListSettings(a.Store)
	return api.Settings{Settings: list}, err
}

// setSetting takes the value as a JSON string, or null for the default.
func (a *server) setSetting(c call) (any, error) {
	var value *string
	if err := c.decode(&value); err != nil {
		return nil, err
	}
	key := c.query.Get("key")
	setting, err := store.SetSetting(a.Store, key, value)
	if err != nil || key != store.NotifyKey {
		return setting, err
	}
	var offered []string
	for _, variable := range c.Header.Values(api.HeaderVariable) {
		offered = append(offered, unescape(variable))
	}
	setting.Keeps, err = a.Pager.Configure(setting.Value, offered)
	return setting, err
}

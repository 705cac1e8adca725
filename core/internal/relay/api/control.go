package api

import (
	"agentrelay.invalid/relay/core/internal/relay/settings"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

func (a *API) pause(c call) (any, error) {
	return a.Roster.SetPaused(c.query.Get("name"), c.claim.Folder, true)
}

func (a *API) resume(c call) (any, error) {
	return a.Roster.SetPaused(c.query.Get("name"), c.claim.Folder, false)
}

func (a *API) getSettings(c call) (any, error) {
	if c.query.Has("key") {
		return settings.Get(a.Store, c.query.Get("key"))
	}
	list, err := settings.List(a.Store)
	return wire.Settings{Settings: list}, err
}

// setSetting takes the value as a JSON string, or null for the default.
func (a *API) setSetting(c call) (any, error) {
	var value *string
	if err := c.decode(&value); err != nil {
		return nil, err
	}
	key := c.query.Get("key")
	setting, err := settings.Set(a.Store, key, value)
	if err != nil || key != settings.NotifyKey {
		return setting, err
	}
	var offered []string
	for _, variable := range c.Header.Values(wire.HeaderVariable) {
		offered = append(offered, unescape(variable))
	}
	setting.Keeps, err = a.Pager.Configure(setting.Value, offered)
	return setting, err
}

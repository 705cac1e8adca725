package exchange

import (
	"context"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Rename is Roster.Rename for a session that may be on another machine. Its new name may then be
// given with or without the @LINK.
func (s *Service) Rename(ctx context.Context, caller roster.Agent, from, to string) (api.Renamed, error) {
	address, _ := api.ParseAddress(from) // the roster reports a bad one
	_, linkName, isLinked := strings.Cut(address, "@")
	if !isLinked {
		return s.Roster.Rename(from, to)
	}
	s.reload()
	l := s.Links.current()[linkName]
	if l == nil {
		return api.Renamed{}, mail.NoSuchLink(linkName)
	}
	name, err := api.ParseName(strings.TrimSuffix(strings.ToLower(to), "@"+linkName))
	if err != nil {
		return api.Renamed{}, err
	}
	v, err := s.Roster.Look()
	if err != nil {
		return api.Renamed{}, err
	}
	id, err := sessionThere(v, address)
	if err != nil {
		return api.Renamed{}, err
	}
	confirmation, err := l.request(ctx, caller, transport.Request{Kind: transport.RequestRename, Sessions: []string{id}, Name: name})
	if err != nil {
		return api.Renamed{}, err
	}
	// The next command may use the new name. A card brings it for a session that the card lists.
	renamed := api.Renamed{From: address, To: name + "@" + linkName, Paused: confirmation.Paused}
	s.awaitCard(ctx, store.LinkedID(linkName, id), func(a *roster.Agent) bool {
		return a == nil || !a.HasCurrentStatus() || a.Name == renamed.To
	})
	return renamed, s.Roster.Edit(store.LinkedID(linkName, id), func(a *roster.Agent) { a.Name = renamed.To })
}

func (c *connection) obeyRename(request transport.Request) (transport.Confirmation, error) {
	v, err := c.Roster.LookAfresh()
	if err != nil {
		return transport.Confirmation{}, err
	}
	// Otherwise the other machine could draw the messages for a role outside the shared folders to a session that it leads.
	isKeptOutside := func(id string) bool { return !c.shares(v.ByID(id)) }
	switch {
	case len(request.Sessions) != 1 || c.sharedSession(v, request.Sessions[0]) == nil:
		return transport.Confirmation{Refusal: transport.NoSession}, nil
	case !link.IsName(request.Name):
		return transport.Confirmation{Refusal: transport.BadName}, nil
	case slices.ContainsFunc(v.IDsNamed(request.Name), isKeptOutside):
		return transport.Confirmation{Refusal: transport.NameTaken}, nil
	}
	renamed, err := c.Roster.RenameSession(v, *v.ByID(request.Sessions[0]), request.Name)
	switch refused, isRefusal := problem.AsRefusal(err); {
	case !isRefusal:
		return transport.Confirmation{Paused: renamed.Paused}, err
	case refused.Code == string(transport.NameTaken), refused.Code == string(transport.BadName):
		return transport.Confirmation{Refusal: transport.Refusal(refused.Code)}, nil
	}
	return transport.Confirmation{Refusal: transport.NoSession}, nil
}

package exchange

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// pauseThere is one link's part in a pause or a resume.
type pauseThere struct {
	link    *runningLink
	request transport.Request
	isNamed bool // otherwise only @all covers it, and it may turn out not to accept all

	confirmation transport.Confirmation
	err          error
}

// SetPaused is Roster.SetPaused for a list that may also have sessions on other machines. The
// result names only those that their machine confirmed, and each link that did not confirm.
func (s *Service) SetPaused(ctx context.Context, caller roster.Agent, list, folder string, paused bool) (changed api.SessionNames, _ error) {
	s.reload()
	here, there, err := s.splitByMachine(list)
	if err != nil {
		return changed, err
	}
	changed.Sessions = []string{}
	if len(here) > 0 {
		if changed, err = s.Roster.SetPaused(strings.Join(here, ","), folder, paused); err != nil {
			return changed, err
		}
	}
	var requests sync.WaitGroup
	for _, part := range there {
		part.request.Kind = transport.RequestResume
		if paused {
			part.request.Kind = transport.RequestPause
		}
		requests.Go(func() { part.confirmation, part.err = part.link.request(ctx, caller, part.request) })
	}
	requests.Wait()
	for _, name := range slices.Sorted(maps.Keys(there)) {
		part := there[name]
		if part.err != nil && (part.isNamed || problem.From(part.err).Code != codeNotAllowed) {
			changed.Errors = append(changed.Errors, api.LinkError{Link: name, Error: problem.From(part.err)})
		}
		for _, session := range part.confirmation.Names {
			if link.IsName(session) {
				changed.Sessions = append(changed.Sessions, session+"@"+name)
			}
		}
	}
	return changed, nil
}

// splitByMachine divides a list of addresses into this machine's, and a request for each link by name.
func (s *Service) splitByMachine(list string) (here []string, there map[string]*pauseThere, _ error) {
	v, err := s.Roster.Look()
	if err != nil {
		return nil, nil, err
	}
	links, there := s.Links.current(), map[string]*pauseThere{}
	partFor := func(name string) *pauseThere {
		if there[name] == nil {
			there[name] = &pauseThere{link: links[name]}
		}
		return there[name]
	}
	for _, typed := range v.SplitAddresses(list) {
		address, _ := api.ParseAddress(typed) // the roster reports a bad one
		name, linkName, isLinked := strings.Cut(address, "@")
		isAll := "@"+name == api.Everyone // here the @ is optional
		switch {
		case !isLinked:
			here = append(here, typed)
			for _, l := range links {
				if isAll && l.mayAcceptAll() {
					partFor(l.name).request.All = true
				}
			}
			continue
		case links[linkName] == nil:
			return nil, nil, mail.NoSuchLink(linkName)
		case isAll:
			partFor(linkName).request.All = true
		default:
			id, err := sessionThere(v, address)
			if err != nil {
				return nil, nil, err
			}
			request := &partFor(linkName).request
			request.Sessions = append(request.Sessions, id)
		}
		there[linkName].isNamed = true
	}
	return here, there, nil
}

// mayAcceptAll is false if the other end's last word was that it does not, or if there is no other end yet.
func (l *runningLink) mayAcceptAll() bool {
	level := l.snapshot().AcceptThere
	return l.config().PeerKey != "" && (level == "" || level == api.AcceptAll)
}

// sessionThere returns the id by which its own machine knows the session NAME@LINK. It may have
// ended, since a pause and a role outlast their session.
func sessionThere(v roster.View, address string) (id string, _ error) {
	session, err := v.Named(address)
	if session.ID == "" {
		return "", err
	}
	if session.ClaimedKind == api.Person {
		return "", problem.Refuse(http.StatusBadRequest, "bad_name", "`relay agents` lists the sessions.", "@%s is a person, not a session", session.Name)
	}
	_, id = store.SplitID(session.ID)
	return id, nil
}

// obeyPause pauses or resumes all of a request's sessions, or none.
func (c *connection) obeyPause(request transport.Request) (transport.Confirmation, error) {
	v, err := c.Roster.LookAfresh()
	if err != nil {
		return transport.Confirmation{}, err
	}
	chosen := map[string]bool{}
	for _, session := range v.Pausable() {
		if c.shares(session) && (request.All || slices.Contains(request.Sessions, session.ID)) {
			chosen[session.ID] = true
		}
	}
	if slices.ContainsFunc(request.Sessions, func(id string) bool { return !chosen[id] }) {
		return transport.Confirmation{Refusal: transport.NoSession}, nil
	}
	changed, err := c.Roster.SetPausedByID(chosen, request.Kind == transport.RequestPause)
	return transport.Confirmation{Names: changed.Sessions}, err
}

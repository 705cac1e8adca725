package exchange

import (
	"context"
	"net/http"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// A request has the other end do what a person's command would do there. To add a kind, give it a
// constant in package transport, a case in takeRequest, and a method of Service that calls request.

const (
	// requestTimeout is within a client's own timeout.
	requestTimeout = 7 * time.Second
	// connectPoll is the time between looks at a link that is still connecting.
	connectPoll = 10 * time.Millisecond

	codeNotAllowed = "not_allowed"
)

// request returns the other end's confirmation that it has carried out a request. Anything else is an
// error, which holds no text from there.
func (l *runningLink) request(ctx context.Context, caller roster.Agent, request transport.Request) (transport.Confirmation, error) {
	if caller.IsSession() {
		return transport.Confirmation{}, problem.Refuse(http.StatusForbidden, "not_a_person", "Run it in a terminal of your own.",
			"only a person may do that on another machine, and this command runs inside the session @%s", caller.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	c, err := l.connectionForRequests(ctx)
	if err != nil {
		return transport.Confirmation{}, err
	}
	confirmation, err := c.conn.Request(ctx, store.NewID(), request)
	if err != nil {
		return transport.Confirmation{}, problem.Refuse(http.StatusGatewayTimeout, "unconfirmed", "See `relay links`, and run the command again.",
			"%s did not confirm the %s, so it is not known whether it took effect there", l.name, request.Kind)
	}
	if confirmation.Refusal != "" {
		return transport.Confirmation{}, explainRefusal(l.name, request, confirmation.Refusal)
	}
	return confirmation, nil
}

// connectionForRequests waits for a link that is still connecting, as after the command started the relay.
func (l *runningLink) connectionForRequests(ctx context.Context) (*connection, error) {
	for l.snapshot().State == api.LinkConnecting && roster.Sleep(ctx, connectPoll) { //nolint:revive // the wait is in the condition
	}
	if c := l.connection.Load(); c != nil {
		switch card, isPresent := c.theirLatest(); {
		case card == nil || !isPresent:
		case card.TakesRequests:
			return c, nil
		default:
			return nil, refuseOlder(l.name)
		}
	}
	return nil, problem.Refuse(http.StatusServiceUnavailable, "link_down", "`relay links` says why. Run the command again when it is back.",
		"the link to %s is down, so nothing was changed there", l.name)
}

func refuseOlder(name string) error {
	return problem.Refuse(http.StatusNotImplemented, "link_version", "Upgrade relay on "+name+", or run the command there.",
		"the relay on %s is too old to do that for another machine", name)
}

func explainRefusal(name string, request transport.Request, refusal transport.Refusal) error {
	switch refusal {
	case transport.NotAllowed:
		return problem.Refuse(http.StatusForbidden, codeNotAllowed, "Run the command there, or have a person there set this link's level with `relay link NAME --accept all`.",
			"%s does not accept all from this machine, so it refused the %s", name, request.Kind)
	case transport.UnknownKind:
		return refuseOlder(name)
	case transport.NoSession:
		return problem.Refuse(http.StatusNotFound, "no_recipient", "`relay agents` lists the sessions.", "%s has no such session that this link may reach", name)
	case transport.BadName:
		return problem.Refuse(http.StatusBadRequest, "bad_name", "Choose another name.", "a session on %s cannot be called @%s", name, request.Name)
	case transport.NameTaken:
		return problem.Refuse(http.StatusConflict, "name_taken", "Choose another name, or rename that one first.", "the name @%s is taken on %s", request.Name, name)
	}
	return problem.Refuse(http.StatusBadGateway, "failed_there", "Run `relay status` on "+name+".", "%s could not carry out the %s", name, request.Kind)
}

// takeRequest obeys only a link that may prompt the sessions here for anything. That the request is
// a person's is the other machine's word.
func (c *connection) takeRequest(request transport.Request) transport.Confirmation {
	if c.config().Accept != api.AcceptAll {
		return transport.Confirmation{Refusal: transport.NotAllowed}
	}
	var confirmation transport.Confirmation
	var err error
	switch request.Kind {
	case transport.RequestPause, transport.RequestResume:
		confirmation, err = c.obeyPause(request)
	case transport.RequestRename:
		confirmation, err = c.obeyRename(request)
	default:
		confirmation.Refusal = transport.UnknownKind
	}
	if err != nil {
		c.Log.Error("carrying out another machine's request", "link", c.name, "kind", request.Kind, "error", err)
		return transport.Confirmation{Refusal: transport.NotStored}
	}
	return confirmation
}

// sharedSession returns a session of this machine, running or not, that the link may reach. It
// returns nil for any other id.
func (l *runningLink) sharedSession(v roster.View, id string) *roster.Agent {
	if session := v.ByID(id); session != nil && session.IsSession() && l.shares(session) {
		return session
	}
	return nil
}

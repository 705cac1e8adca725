package server

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"

	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

type credentialsKey struct{}

func withCredentials(ctx context.Context, conn net.Conn) context.Context {
	credentials, err := peer.Of(conn)
	if err != nil {
		credentials = peer.Credentials{UID: -1}
	}
	return context.WithValue(ctx, credentialsKey{}, credentials)
}

func credentialsOf(r *http.Request) peer.Credentials {
	return r.Context().Value(credentialsKey{}).(peer.Credentials)
}

// ownUserOnly backs up the socket's mode, which root passes and anyone may have loosened.
func (s *server) ownUserOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if credentialsOf(r).UID != s.host.UID {
			s.answer(w, nil, refuse(http.StatusForbidden, "other_user", "Run `relay init` to set up your own.", "this relay belongs to another user"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// caller returns who is asking. A person joins by asking.
func (s *server) caller(c call) (member, error) {
	who, err := s.asker(c)
	if err != nil || who.Kind != wire.Person {
		return who, err
	}
	return s.roster.person(who)
}

// asker returns who is asking; a person who has not joined has no ID. A session is known by its
// process. A person is known by a header, which the probe cannot send: so a command that slips
// out from under its session, in the background say, is nobody rather than a person.
func (s *server) asker(c call) (member, error) {
	as, user := c.header(wire.HeaderAs), c.header(wire.HeaderUser)
	claimsPerson := as != "" || user != ""
	session, inSession := c.session(c.tokens(), claimsPerson)
	// Its own session may be newer than the last scan, and have been started from the one found.
	hasOtherToken := len(c.tokens()) > 0 && !slices.Contains(c.tokens(), session.Token)
	if hasOtherToken || !inSession && !claimsPerson {
		var err error
		if c.snapshot, err = s.lookAfresh(); err != nil {
			return member{}, err
		}
		session, inSession = c.session(c.tokens(), claimsPerson)
	}
	switch {
	case inSession && as != "":
		return member{}, refuse(http.StatusForbidden, "not_a_person", "Leave --as out.",
			"--as is for people, and this command runs inside the session @%s", session.Name)
	case inSession:
		return session, nil
	case !claimsPerson && c.isOutside():
		return member{}, refuse(http.StatusForbidden, "not_a_session", outsideHint, "%s", outsideCause)
	case !claimsPerson:
		return member{}, refuse(http.StatusForbidden, "not_a_session", "People use `relay message`.",
			"this command does not run inside an interactive session of a connected tool")
	}
	return c.person(cmp.Or(as, slug(user), "user"), as != "")
}

// person keeps those who choose a name out of the names that sessions have, had or may be given.
// A user name, or a person who joined before a tool was known, may look like one all the same.
func (v snapshot) person(given string, chosen bool) (member, error) {
	name, err := checkName(given, "@")
	if err != nil {
		return member{}, err
	}
	if m := v.holder(name); m != nil && !m.isSession() {
		return *m, nil
	}
	isSessions := v.holder(name) != nil
	if chosen {
		isSessions = isSessionName(name) || v.members.find(func(m *member) bool { return m.owns(name) || m.live && m.wasGiven(name) }) != nil
	}
	if isSessions {
		return member{}, keptForSessions(name)
	}
	return member{Agent: store.Agent{Party: store.Party{Name: name}, Kind: wire.Person}}, nil
}

const (
	outsideCause = "the relay was started in a container or sandbox that shares this home, and cannot see the sessions here"
	outsideHint  = "Run `relay init --yes`, which replaces it and keeps its messages."
)

// isOutside reports whether the caller's process has no pid in the relay's namespace.
func (c call) isOutside() bool { return c.pid == 0 }

// header undoes the escaping that lets a header carry any name.
func (c call) header(name string) string {
	value, err := url.PathUnescape(c.Header.Get(name))
	if err != nil {
		return c.Header.Get(name)
	}
	return value
}

// tokens returns the session tokens that the caller found in its environment.
func (c call) tokens() []string { return record.Without(c.Header.Values(wire.HeaderSession), "") }

// session returns the session nearest above the caller in the process tree.
func (c call) session(tokens []string, claimsPerson bool) (member, bool) {
	for process := range peer.Lineage(c.pid) {
		hosted := c.members.where(func(m *member) bool { return m.Process == process && m.live && !m.foreign })
		for _, session := range hosted {
			// curl sends no token, which does no harm while there is only one session to be.
			only := len(hosted) == 1 && len(tokens) == 0 && !claimsPerson
			if session.Token == "" || only || slices.Contains(tokens, session.Token) {
				return *session, true
			}
		}
		if len(hosted) > 0 || c.hides(process) {
			break
		}
	}
	return member{}, false
}

func (c *census) hides(process peer.Process) bool {
	for _, processes := range c.hidden {
		if slices.Contains(processes, process) {
			return true
		}
	}
	return false
}

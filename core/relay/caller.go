package relay

import (
	"cmp"
	"net/http"
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
)

// This file works out who is asking. A session is known by its process. A person is known
// by a header, which the probe cannot send: so a command that slips out from under its session,
// in the background say, is nobody rather than a person.

// caller is what a request says of itself, with the process that the kernel says made it.
type caller struct {
	PID       int      // 0 if the process is outside the relay's namespace
	Tokens    []string // the session tokens in its environment
	As        string   // the name that a person chose
	User      string   // the name that a person goes by otherwise
	Folder    string   // where the command runs, if it says
	InGitHook bool
}

// Identify returns who is asking. A person who has not joined has no ID.
func (c caller) Identify(r *roster.Roster, v roster.View) (roster.Agent, error) {
	session, passed, inSession := c.climb(v)
	// Its own session may be newer than the last scan, and have been started from the one found.
	hasOtherToken := len(c.Tokens) > 0 && !slices.Contains(c.Tokens, session.Token)
	if hasOtherToken || !inSession && !c.claimsPerson() {
		var err error
		if v, err = r.LookAfresh(); err != nil {
			return roster.Agent{}, err
		}
		session, passed, inSession = c.climb(v)
	}
	if !inSession {
		session, inSession = v.LeadOf(passed)
	}
	switch {
	case inSession && c.As != "":
		return roster.Agent{}, problem.Refuse(http.StatusForbidden, "not_a_person", "Leave --as out.",
			"--as is for people, and this command runs inside the session @%s", session.Name)
	case inSession:
		return session, nil
	case c.claimsPerson() && !c.isUnderDaemon(v):
		return v.Person(cmp.Or(c.As, api.Slug(c.User), "user"), c.As != "")
	case c.IsOutside():
		return roster.Agent{}, refuseOutsider(http.StatusForbidden, "not_a_session")
	}
	return roster.Agent{}, problem.Refuse(http.StatusForbidden, "not_a_session",
		"People use `relay send` and `relay inbox`. A teammate can send only while the conversation that started it is on screen.",
		"this command does not run inside an interactive session of a connected tool")
}

// IdentifySender is Identify for a send, where a script inside a session may give --as. That is
// a label on the session's message. Only a git hook, which cannot know who made the commit, may
// use a person's name for one.
func (c caller) IdentifySender(r *roster.Roster, v roster.View) (sender roster.Agent, label string, err error) {
	sender, err = c.Identify(r, v)
	if refused, ok := problem.AsRefusal(err); !ok || refused.Code != "not_a_person" {
		return sender, "", err
	}
	named, nameErr := v.Person(c.As, true)
	if nameErr != nil || !c.InGitHook && (named.ID != "" || named.Name == api.Slug(c.User)) {
		return sender, "", err
	}
	c.As = ""
	sender, err = c.Identify(r, v)
	return sender, named.Name, err
}

func (c caller) claimsPerson() bool { return c.As != "" || c.User != "" }

// isUnderDaemon reports whether the caller descends from a daemon that runs a tool's sessions and
// their commands. No person types there, so such a caller is a session that has dropped its token.
func (c caller) isUnderDaemon(v roster.View) bool {
	for process := range proc.Lineage(c.PID) {
		if sessions, runsAny := v.In(process); runsAny {
			return process.PID != c.PID && slices.ContainsFunc(sessions, func(session *roster.Agent) bool { return session.Inbox != nil })
		}
	}
	return false
}

// Session returns the session nearest above the caller in the process tree.
func (c caller) Session(v roster.View) (roster.Agent, bool) {
	session, _, found := c.climb(v)
	return session, found
}

// climb is Session. If it finds none, it returns the processes that it passed, which run none.
func (c caller) climb(v roster.View) (_ roster.Agent, passed []proc.Process, found bool) {
	for process := range proc.Lineage(c.PID) {
		sessions, runsAny := v.In(process)
		// curl sends no token, which does no harm while there is only one session to be.
		needsNoToken := len(sessions) == 1 && len(c.Tokens) == 0 && !c.claimsPerson()
		for _, session := range sessions {
			if session.Token == "" || needsNoToken || slices.Contains(c.Tokens, session.Token) {
				return *session, nil, true
			}
		}
		if runsAny {
			break
		}
		passed = append(passed, process)
	}
	return roster.Agent{}, passed, false
}

// IsOutside reports whether the caller's process has no pid in the relay's namespace.
func (c caller) IsOutside() bool { return c.PID == 0 }

// refuseOutsider is the refusal that explains a failure to a caller who IsOutside.
func refuseOutsider(status int, code string) error {
	return problem.Refuse(status, code, "Run `relay init --yes`, which replaces it and keeps its messages.",
		"the relay was started in a container or sandbox that shares this home, and cannot see the sessions here")
}

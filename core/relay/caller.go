package relay

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
)

// claim is what a request says about who is calling, together with the process that the kernel says
// made it. A session is known by its process. A person is known by a header, which the probe cannot
// send: so a command that escapes its session's process tree, in the background say, is nobody rather
// than a person.
type claim struct {
	PID       int      // 0 if the process is outside the relay's namespace
	Tokens    []string // the session tokens in its environment
	As        string   // the name that a person chose
	User      string   // the name that a person goes by otherwise
	Folder    string   // where the command runs, if it says
	InGitHook bool
}

// identify returns who is asking. A person who has not joined has no ID.
func (c claim) identify(r *roster.Roster, v roster.View) (roster.Agent, error) {
	above := c.ancestry(v)
	// The caller's own session may be newer than the last scan, and a child of the session that was found.
	hasOtherToken := len(c.Tokens) > 0 && !slices.Contains(c.Tokens, above.session.Token)
	if hasOtherToken || !above.inSession && !c.claimsPerson() {
		var err error
		if v, err = r.LookAfresh(); err != nil {
			return roster.Agent{}, err
		}
		above = c.ancestry(v)
	}
	session, inSession := above.session, above.inSession
	if !inSession {
		session, inSession = v.LeadOf(above.passed)
	}
	switch {
	case inSession && c.As != "":
		return roster.Agent{}, problem.Refuse(http.StatusForbidden, "not_a_person", "Leave --as out.",
			"--as is for people, and this command runs inside the session @%s", session.Name)
	case inSession:
		return session, nil
	case c.claimsPerson() && !above.underDaemon:
		return v.Person(cmp.Or(c.As, api.Slug(c.User), "user"), c.As != "")
	case c.isOutside():
		return roster.Agent{}, refuseOutsider(http.StatusForbidden, "not_a_session")
	}
	return roster.Agent{}, problem.Refuse(http.StatusForbidden, "not_a_session",
		"People use `relay send` and `relay inbox`. A teammate can send only while the conversation that started it is on screen.",
		"this command does not run inside an interactive session of a connected tool")
}

// identifySender is identify for a send, where a script inside a session may give --as. That is
// a label on the session's message. Only a git hook, which cannot know who made the commit, may
// use a person's name for one.
func (c claim) identifySender(r *roster.Roster, v roster.View) (sender roster.Agent, label string, err error) {
	sender, err = c.identify(r, v)
	if refused, ok := problem.AsRefusal(err); !ok || refused.Code != "not_a_person" {
		return sender, "", err
	}
	named, nameErr := v.Person(c.As, true)
	if nameErr != nil || !c.InGitHook && (named.ID != "" || named.Name == api.Slug(c.User)) {
		return sender, "", err
	}
	c.As = ""
	sender, err = c.identify(r, v)
	return sender, named.Name, err
}

func (c claim) claimsPerson() bool { return c.As != "" || c.User != "" }

// session returns the session nearest above the caller in the process tree.
func (c claim) session(v roster.View) (roster.Agent, bool) {
	above := c.ancestry(v)
	return above.session, above.inSession
}

// ancestry is what a walk up the process tree from the caller found.
type ancestry struct {
	session   roster.Agent
	inSession bool

	// The rest is set only if the caller is in no session.
	passed []proc.Process // the ancestors that run no session
	// underDaemon is set if the caller descends from a daemon that runs a tool's sessions and their
	// commands. No person types there, so such a caller is a session that has dropped its token.
	underDaemon bool
}

// ancestry walks up from the caller to the first process that runs any session.
func (c claim) ancestry(v roster.View) (above ancestry) {
	for process := range proc.Lineage(c.PID) {
		sessions, runsAny := v.SessionsIn(process)
		if token := tokenFromDaemon(v, sessions, above.passed); token != "" {
			c.Tokens = []string{token}
		}
		// curl sends no token, which does no harm if the process runs only one session.
		needsNoToken := len(sessions) == 1 && len(c.Tokens) == 0 && !c.claimsPerson()
		for _, session := range sessions {
			if session.Token == "" || needsNoToken || slices.Contains(c.Tokens, session.Token) {
				return ancestry{session: *session, inSession: true}
			}
		}
		if runsAny {
			above.underDaemon = process.PID != c.PID && slices.ContainsFunc(sessions, func(session *roster.Agent) bool { return session.Inbox != nil })
			break
		}
		above.passed = append(above.passed, process)
	}
	return above
}

// isOutside reports whether the caller's process has no pid in the relay's namespace.
func (c claim) isOutside() bool { return c.PID == 0 }

// refuseOutsider is the refusal that explains a failure to a caller who isOutside.
func refuseOutsider(status int, code string) error {
	return problem.Refuse(status, code, "Run `relay init --yes`, which replaces it and keeps its messages.",
		"the relay was started in a container or sandbox that shares this home, and cannot see the sessions here")
}

type credentialsKey struct{}

// withCredentials notes which process is at the other end of a connection.
func withCredentials(ctx context.Context, conn net.Conn) context.Context {
	credentials, err := proc.PeerOf(conn)
	if err != nil {
		credentials = proc.Credentials{UID: -1}
	}
	return context.WithValue(ctx, credentialsKey{}, credentials)
}

func credentialsOf(r *http.Request) proc.Credentials {
	return r.Context().Value(credentialsKey{}).(proc.Credentials)
}

func claimOf(r *http.Request) claim {
	return claim{
		PID:       credentialsOf(r).PID,
		Tokens:    record.Without(r.Header.Values(api.HeaderSession), ""),
		Folder:    unescape(r.Header.Get(api.HeaderFolder)),
		InGitHook: r.Header.Get(api.HeaderGitHook) != "",
		As:        unescape(r.Header.Get(api.HeaderAs)),
		User:      unescape(r.Header.Get(api.HeaderUser)),
	}
}

// unescape undoes the escaping that lets a header carry any name.
func unescape(header string) string {
	value, err := url.PathUnescape(header)
	if err != nil {
		return header
	}
	return value
}

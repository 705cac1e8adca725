package relay

import (
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/link/exchange"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// This file is the relay's socket: HTTP, for one user. It turns a request into a caller and a
// call, and the result into an answer.

// server holds the parts of the relay that the routes call.
type server struct {
	Host   host.Host
	Folder host.Folder
	Tools  tool.List
	Log    *slog.Logger

	Store    *store.Store
	Roster   *roster.Roster
	Gate     mail.Gate
	Mail     *mail.Office
	Delivery *mail.Deliverer
	Outcomes *mail.Tracker
	History  *mail.History
	Pager    *Pager
	Exchange *exchange.Service
}

// need is how much is worked out before a route's handler runs.
type need int

const (
	nothing  need = iota // it answers whatever state the record is in, and writes nothing
	view                 // the roster, for any process of the user's
	identity             // who is asking
	joined               // a person who asks is put on the roster
	sender               // as joined, and a session may give --as
	person               // who is asking must be one, so that nothing which runs unprompted can reach it
)

type route struct {
	pattern    string
	needs      need
	handle     func(*server, call) (any, error)
	parameters string // those that its query may have, with spaces between
}

const destination = "to address reply_to ask progress channel thread_id"

// A tool may read the ? in a rule as any character, so no other route may begin with /send or
// /attachments/fetch.
var routes = []route{
	// Sessions reach these with no prompt.
	{"GET /messages", joined, (*server).read, "ref"},
	{"POST /send", joined, (*server).send, destination},
	{"POST /attachments/fetch", joined, (*server).fetch, "file_id"},
	{"GET /agents", view, (*server).agents, ""},
	{"GET /whoami", joined, (*server).whoami, ""},

	// relay's own commands
	{"POST /upload", sender, (*server).upload, destination + " later"},
	{"GET /inbox", joined, (*server).inbox, "after"},
	{"POST /inbox/read", sender, (*server).markRead, ""},
	{"GET /posts", view, (*server).posts, "channel limit before"},
	{"GET /progress", sender, (*server).progress, "id seen"},
	{"POST /rename", identity, (*server).rename, "from to"},
	{"GET /log", identity, (*server).logPage, "with other grep since until after before limit"},
	{"GET /watch", identity, (*server).watch, "with other grep after states"},
	{"POST /pause", person, (*server).pause, "name"},
	{"POST /resume", person, (*server).resume, "name"},
	{"GET /config", person, (*server).getSettings, "key"},
	{"POST /config", person, (*server).setSetting, "key"},
	{"GET /stats", nothing, (*server).stats, ""},
	{"GET /health", nothing, (*server).health, ""},

	// Messages that wait for approval
	{"GET /approvals", identity, (*server).approvals, ""},
	{"GET /held", person, (*server).heldMessage, "id"},
	{"POST /approve", person, (*server).approve, "id always"},
	{"POST /decline", person, (*server).decline, "id"},
	{"POST /revoke", person, (*server).revoke, "id"},

	// Other machines
	{"GET /links", identity, (*server).links, ""},
	{"POST /links/unlink", person, (*server).unlink, "name"},
	{"POST /links/attach", view, (*server).attach, "link"},

	// The tools' hooks and plugins
	{"POST /{tool}/start", view, (*server).introduce, ""},
	{"POST /{tool}/hook", view, (*server).hook, ""},
	{"POST /{tool}/poll", view, (*server).poll, ""},
}

// Handler serves the routes. Its server must have WithCredentials as its ConnContext.
func (a *server) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			data, err := a.serve(route, r)
			a.answer(w, data, err)
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { a.answer(w, nil, noRoute(r)) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// This backs up the socket's mode, which root passes and anyone may have loosened.
		if credentialsOf(r).UID != a.Host.UID {
			a.answer(w, nil, problem.Refuse(http.StatusForbidden, "other_user", "Run `relay init` to set up your own.", "this relay belongs to another user"))
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func noRoute(r *http.Request) error {
	first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if slices.Contains([]string{"connect", "register", "settings", "integrations"}, first) {
		return problem.Refuse(http.StatusNotImplemented, "external_only", "Install Agent Relay, then run `relay init --probe PATH`.",
			"/%s belongs to an external Agent Relay; this is the built-in relay, for one machine", first)
	}
	return problem.Refuse(http.StatusNotFound, "not_found", "", "the relay has no route %s %.80q", r.Method, r.URL.Path)
}

// Package api is the relay's socket: HTTP, for one user. It turns a request into a caller and a
// call, and the result into an answer.
package api

import (
	"net/http"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/relay/delivery"
	"agentrelay.invalid/relay/core/internal/relay/history"
	"agentrelay.invalid/relay/core/internal/relay/link/exchange"
	"agentrelay.invalid/relay/core/internal/relay/mail"
	"agentrelay.invalid/relay/core/internal/relay/outcome"
	"agentrelay.invalid/relay/core/internal/relay/pager"
	"agentrelay.invalid/relay/core/internal/relay/refusal"
	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// API holds the parts of the relay that the routes call.
type API struct {
	roster.Shared
	Mail     *mail.Office
	Delivery *delivery.Service
	Outcomes *outcome.Tracker
	History  *history.Log
	Pager    *pager.Pager
	Links    *exchange.Service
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
	handle     func(*API, call) (any, error)
	parameters string // those that its query may have, with spaces between
}

const destination = "to address reply_to ask progress channel thread_id"

// A tool may read the ? in a rule as any character, so no other route may begin with /send or
// /attachments/fetch.
var routes = []route{
	// Sessions reach these with no prompt.
	{"GET /messages", joined, (*API).read, "ref"},
	{"POST /send", joined, (*API).send, destination},
	{"POST /attachments/fetch", joined, (*API).fetch, "file_id"},
	{"GET /agents", view, (*API).agents, ""},
	{"GET /whoami", joined, (*API).whoami, ""},

	// relay's own commands
	{"POST /upload", sender, (*API).upload, destination + " later"},
	{"GET /inbox", joined, (*API).inbox, "after"},
	{"POST /inbox/read", sender, (*API).markRead, ""},
	{"GET /posts", view, (*API).posts, "channel limit before"},
	{"GET /progress", sender, (*API).progress, "id seen"},
	{"POST /rename", identity, (*API).rename, "from to"},
	{"GET /log", identity, (*API).logPage, "with other grep since until after before limit"},
	{"GET /watch", identity, (*API).watch, "with other grep after states"},
	{"POST /pause", person, (*API).pause, "name"},
	{"POST /resume", person, (*API).resume, "name"},
	{"GET /config", person, (*API).getSettings, "key"},
	{"POST /config", person, (*API).setSetting, "key"},
	{"GET /stats", nothing, (*API).stats, ""},
	{"GET /health", nothing, (*API).health, ""},

	// Messages that wait for approval
	{"GET /approvals", identity, (*API).approvals, ""},
	{"GET /held", person, (*API).heldMessage, "id"},
	{"POST /approve", person, (*API).approve, "id always"},
	{"POST /decline", person, (*API).decline, "id"},
	{"POST /revoke", person, (*API).revoke, "id"},

	// Other machines
	{"GET /links", identity, (*API).links, ""},
	{"POST /links/unlink", person, (*API).unlink, "name"},
	{"POST /links/attach", view, (*API).attach, "link"},

	// The tools' hooks and plugins
	{"POST /{tool}/start", view, (*API).introduce, ""},
	{"POST /{tool}/hook", view, (*API).hook, ""},
	{"POST /{tool}/poll", view, (*API).poll, ""},
}

// Handler serves the routes. Its server must have WithCredentials as its ConnContext.
func (a *API) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			data, err := a.serve(route, r)
			a.answer(w, data, err)
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { a.answer(w, nil, noRoute(r)) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(wire.HeaderProtocol, wire.Protocol)
		// This backs up the socket's mode, which root passes and anyone may have loosened.
		if credentialsOf(r).UID != a.Host.UID {
			a.answer(w, nil, refusal.New(refusal.Forbidden, "other_user", "Run `relay init` to set up your own.", "this relay belongs to another user"))
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func noRoute(r *http.Request) error {
	first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if slices.Contains([]string{"connect", "register", "settings", "integrations"}, first) {
		return refusal.New(refusal.Unsupported, "external_only", "Install Agent Relay, then run `relay init --probe PATH`.",
			"/%s belongs to an external Agent Relay; this is the built-in relay, for one machine", first)
	}
	return refusal.New(refusal.NotFound, "not_found", "", "the relay has no route %s %.80q", r.Method, r.URL.Path)
}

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

// server serves HTTP on the relay's socket, for one user. It holds the parts of the relay that the
// routes call.
type server struct {
	Host   host.Host
	Folder host.Folder
	Tools  tool.List
	Log    *slog.Logger

	Store     *store.Store
	Roster    *roster.Roster
	Gate      mail.Gate
	Mail      *mail.Office
	Deliverer *mail.Deliverer
	Outcomes  *mail.Tracker
	Collector *mail.Collector
	History   *mail.History
	Pager     *pager
	Exchange  *exchange.Service
}

// need is how much is worked out before a route's handler runs.
type need int

const (
	needsNothing  need = iota // the handler works even if the record is missing or damaged, and writes nothing
	needsView                 // the roster, for any process of the user's
	needsNewScan              // as needsView, with a new scan of the tool that the path names
	needsIdentity             // who is asking
	needsJoined               // a person who asks is put on the roster
	needsSender               // as needsJoined, and a session may give --as
	needsPerson               // the caller must be a person, so that nothing which runs unprompted can reach it
)

type route struct {
	pattern    string
	needs      need
	handle     func(*server, call) (any, error)
	parameters string // those that its query may have, with spaces between
}

const destinationParameters = "to address reply_to ask progress fyi channel thread_id"

// routes is every route of the relay.
//
// A tool may read the ? in a rule as any character, so no other route may begin with /send or
// /attachments/fetch.
var routes = []route{
	// Sessions reach these with no prompt.
	{"GET /messages", needsJoined, (*server).read, "ref"},
	{"POST /send", needsJoined, (*server).send, destinationParameters},
	{"POST /attachments/fetch", needsJoined, (*server).fetch, "file_id"},
	{"GET /agents", needsView, (*server).agents, ""},
	{"GET /whoami", needsJoined, (*server).whoami, ""},

	// relay's own commands
	{"POST /upload", needsSender, (*server).upload, destinationParameters + " later"},
	{"GET /inbox", needsJoined, (*server).inbox, "after"},
	{"POST /inbox/read", needsSender, (*server).markRead, ""},
	{"GET /posts", needsView, (*server).posts, "channel limit before"},
	{"GET /progress", needsSender, (*server).awaitUpdate, "id position seen"},
	{"GET /sent", needsSender, (*server).sent, "id"},
	{"POST /keep-open", needsSender, (*server).keepOpen, "id"},
	{"POST /cancel", needsIdentity, (*server).cancel, "id"},
	{"POST /rename", needsIdentity, (*server).rename, "from to"},
	{"GET /log", needsIdentity, (*server).logPage, "with other grep since until after before limit"},
	{"GET /task", needsIdentity, (*server).task, "id after"},
	{"GET /watch", needsIdentity, (*server).watch, "with other grep after states"},
	{"POST /pause", needsPerson, (*server).pause, "name"},
	{"POST /resume", needsPerson, (*server).resume, "name"},
	{"GET /config", needsPerson, (*server).getSettings, "key"},
	{"POST /config", needsPerson, (*server).setSetting, "key"},
	{"GET /clean", needsPerson, (*server).planClean, "ids until"},
	{"POST /clean", needsPerson, (*server).clean, "finished"},
	{"GET /stats", needsNothing, (*server).stats, ""},
	{"GET /health", needsNothing, (*server).health, ""},

	// Messages that wait for approval
	{"GET /approvals", needsIdentity, (*server).approvals, ""},
	{"GET /held", needsPerson, (*server).heldMessage, "id"},
	{"POST /approve", needsPerson, (*server).approve, "id always"},
	{"POST /decline", needsPerson, (*server).decline, "id"},
	{"POST /revoke", needsPerson, (*server).revoke, "id"},

	// Other machines
	{"GET /links", needsIdentity, (*server).links, ""},
	{"POST /links/unlink", needsPerson, (*server).unlink, "name"},
	{"POST /links/attach", needsView, (*server).attach, "link"},

	// The tools' hooks and plugins
	{"GET /preview", needsIdentity, (*server).preview, "ref"},
	{"POST /{tool}/start", needsNewScan, (*server).introduce, ""},
	{"POST /{tool}/fyis", needsNothing, (*server).collectFYIs, ""},
	{"POST /{tool}/hook", needsView, (*server).hook, ""},
	{"GET /{tool}/introduction", needsView, (*server).instruct, "session"},
	{"GET /{tool}/replies", needsView, (*server).shownReplies, "session since"},
	{"POST /{tool}/poll", needsView, (*server).poll, ""},
}

// handler serves the routes. Its server must have withCredentials as its ConnContext.
func (s *server) handler() http.Handler {
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			data, err := s.serve(route, r)
			s.answer(w, data, err)
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.answer(w, nil, noRoute(r)) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// This backs up the socket's mode, which root passes and anyone may have loosened.
		if credentialsOf(r).UID != s.Host.UID {
			s.answer(w, nil, problem.Refuse(http.StatusForbidden, "other_user", "Run `relay init` to set up your own.", "this relay belongs to another user"))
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

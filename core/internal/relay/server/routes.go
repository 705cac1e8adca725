package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

// call is a request from the relay's own user, with its query checked.
type call struct {
	*http.Request
	snapshot
	pid   int
	query url.Values
}

type handler func(*server, http.ResponseWriter, *http.Request)

// handlers holds the routes by pattern. Each file adds its own in an init function.
//
// A tool may read the ? in a rule as any character, so no other route may begin with /send or
// /attachments/fetch.
var handlers = map[string]handler{}

// register adds a route that gives one answer, and takes the named query parameters.
func register(pattern string, handle func(*server, call) (any, error), parameters ...string) {
	handlers[pattern] = answering(handle, parameters...)
}

func answering(handle func(*server, call) (any, error), parameters ...string) handler {
	return func(s *server, w http.ResponseWriter, r *http.Request) {
		var data any
		c, err := s.accept(r, parameters)
		if err == nil {
			data, err = handle(s, c)
		}
		s.answer(w, data, err)
	}
}

// registerStream adds a route that writes its own answer. It may fail only before it has written.
func registerStream(pattern string, handle func(*server, http.ResponseWriter, call) error, parameters ...string) {
	handlers[pattern] = func(s *server, w http.ResponseWriter, r *http.Request) {
		c, err := s.accept(r, parameters)
		if err == nil {
			err = handle(s, w, c)
		}
		if err != nil {
			s.answer(w, nil, err)
		}
	}
}

// registerBare adds a route that answers whatever state the record is in, and looks for no session.
func registerBare(pattern string, handle func(*server, *http.Request) (any, error)) {
	handlers[pattern] = func(s *server, w http.ResponseWriter, r *http.Request) {
		data, err := handle(s, r)
		s.answer(w, data, err)
	}
}

func init() {
	register("POST /attachments/fetch", (*server).fetchFile, "file_id")
	register("GET /whoami", (*server).whoami)
	registerBare("GET /stats", (*server).stats)
}

// routes adds each tool's own routes last, since a test may have added a tool to the list.
func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	all := maps.Clone(handlers)
	for _, t := range tools.All {
		info := t.Info()
		if _, hasHooks := t.(tool.HookRunner); hasHooks {
			all["POST /"+info.ID+"/start"] = answering(func(s *server, c call) (any, error) { return s.introduce(c, info.ID) })
		}
	}
	for pattern, handle := range all {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { handle(s, w, r) })
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.answer(w, nil, noRoute(r)) })
	return s.ownUserOnly(mux)
}

func (s *server) stats(*http.Request) (any, error) {
	count, err := s.store.Count()
	return wire.Stats{Messages: count}, err
}

func (s *server) accept(r *http.Request, parameters []string) (call, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return call{}, badRequest("the query is malformed: %v", err)
	}
	for name, values := range query {
		if !slices.Contains(parameters, name) {
			return call{}, badRequest("%s takes no %.40q; it takes %q", r.URL.Path, name, parameters)
		}
		if len(values) > 1 {
			return call{}, badRequest("%s is given twice", name)
		}
	}
	now, err := s.look()
	if err != nil {
		return call{}, failure(problem.From(err))
	}
	return call{r, now, credentialsOf(r).PID, query}, nil
}

// number reads a whole number from the query; 0 stands for none.
func (c call) number(name string) (uint64, error) {
	if !c.query.Has(name) {
		return 0, nil
	}
	value, err := strconv.ParseUint(c.query.Get(name), 10, 63)
	if err != nil {
		return 0, badRequest("%s must be a number", name)
	}
	return value, nil
}

func (c call) decode(into any) error {
	if err := json.NewDecoder(http.MaxBytesReader(nil, c.Body, wire.MaxText)).Decode(into); err != nil {
		return badRequest("the body is not the JSON that %s takes: %v", c.URL.Path, err)
	}
	return nil
}

func (s *server) answer(w http.ResponseWriter, data any, err error) {
	answer, status := wire.Answer[any]{OK: true, Data: data}, http.StatusOK
	if err != nil {
		refused, known := errors.AsType[*refusal](err)
		if !known {
			s.log.Error("answering a request", "error", err)
			refused = failure(err)
		}
		answer, status = wire.Answer[any]{Error: &refused.body}, refused.status
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // a session copies commands out of the answer
	_ = encoder.Encode(answer)   // the client has gone
}

// failure words an error that is no fault of the caller's.
func failure(err error) *refusal {
	if known, ok := errors.AsType[*problem.Error](err); ok {
		return refuse(http.StatusServiceUnavailable, cmp.Or(known.Code, "unavailable"), known.Hint, "%v", known)
	}
	return refuse(http.StatusInternalServerError, "internal", "Check that the disk has room, then try again.", "the relay failed: %v", err)
}

// refusal is an error that is the caller's to mend.
type refusal struct {
	status int
	body   wire.Error
}

func (r *refusal) Error() string { return r.body.Message }

func refuse(status int, code, hint, format string, args ...any) *refusal {
	return &refusal{status, wire.Error{Code: code, Message: fmt.Sprintf(format, args...), Hint: hint}}
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, "bad_request", "", format, args...)
}

func noRoute(r *http.Request) error {
	first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if slices.Contains([]string{"connect", "register", "settings", "integrations"}, first) {
		return refuse(http.StatusNotImplemented, "external_only", "Install Agent Relay, then run `relay init --probe PATH`.",
			"/%s belongs to an external Agent Relay; this is the built-in relay, for one machine", first)
	}
	return refuse(http.StatusNotFound, "not_found", "", "the relay has no route %s %.80q", r.Method, r.URL.Path)
}

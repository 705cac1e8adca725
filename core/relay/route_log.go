package relay

import (
	"encoding/json"
	"net/http"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/mail"
)

func (c call) logQuery() mail.LogQuery {
	return mail.LogQuery{
		With: c.query.Get("with"), Other: c.query.Get("other"), Grep: c.query.Get("grep"), Since: c.time("since"), Until: c.time("until"),
		After: c.number("after"), Before: c.number("before"), Limit: c.number("limit"),
		FromNow: !c.query.Has("after"), States: c.query.Has("states"),
	}
}

// logPage may have to search the whole store before it knows where the latest matches begin.
func (s *server) logPage(c call) (any, error) {
	return s.withHeartbeats(func() (any, error) { return s.History.Page(c.view, c.caller, c.logQuery()) }), nil
}

func (s *server) task(c call) (any, error) {
	return s.History.Task(c.view, c.caller, c.number("id"), c.number("after"))
}

// watch streams a line of JSON at once and at each change, and an empty line while there is none.
func (s *server) watch(c call) (any, error) {
	watcher, err := s.History.Watch(c.view, c.caller, c.logQuery())
	if err != nil {
		return nil, err
	}
	return stream(func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		watcher.Run(c.Context(), func(event *api.Event) error {
			if event == nil {
				return writeHeartbeat(w)
			}
			_ = json.NewEncoder(w).Encode(event) // a failure fails the flush too
			return http.NewResponseController(w).Flush()
		})
	}), nil
}

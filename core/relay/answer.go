package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// stream is a handler's result that writes the response itself, as a streaming route must.
type stream func(http.ResponseWriter)

func (s *server) answer(w http.ResponseWriter, data any, err error) {
	w.Header().Set("Content-Type", "application/json")
	if write, isStream := data.(stream); isStream {
		write(w)
		return
	}
	status, answer := s.toAnswer(data, err)
	w.WriteHeader(status)
	encode(w, answer)
}

// withHeartbeats answers with the result of slow work, and until then writes an empty line at each
// heartbeat. After the first of those the status is 200, and only the body tells of a failure.
func (s *server) withHeartbeats(work func() (any, error)) stream {
	return func(w http.ResponseWriter) {
		working, done := context.WithCancel(context.Background())
		defer done()
		hasWritten := false
		var beats sync.WaitGroup
		beats.Go(func() {
			for roster.Sleep(working, api.Heartbeat) {
				_ = writeHeartbeat(w) // the client may have gone
				hasWritten = true
			}
		})
		status, answer := s.toAnswer(work())
		done()
		beats.Wait()
		if !hasWritten {
			w.WriteHeader(status)
		}
		encode(w, answer)
	}
}

// writeHeartbeat sends an empty line at once. It fails if the client has gone.
func writeHeartbeat(w http.ResponseWriter) error {
	_, _ = io.WriteString(w, "\n") // a failure fails the flush too
	return http.NewResponseController(w).Flush()
}

func encode(w io.Writer, answer api.Answer[any]) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // a session copies commands out of the answer
	_ = encoder.Encode(answer)   // the client has gone
}

func (s *server) toAnswer(data any, err error) (status int, answer api.Answer[any]) {
	if err == nil {
		return http.StatusOK, api.Answer[any]{OK: true, Data: data}
	}
	if refused, ok := problem.AsRefusal(err); ok {
		answer.Error = refused
		return refused.Status, answer
	}
	s.Log.Error("answering a request", "error", err)
	if store.IsFull(err) { // also outside the store's own file, as with an attachment
		err = store.Explain("", err)
	}
	if known, ok := errors.AsType[*problem.Error](err); ok {
		answer.Error = problem.Coded(cmp.Or(known.Code, "unavailable"), known.Error(), known.Hint)
		return http.StatusServiceUnavailable, answer
	}
	answer.Error = problem.Coded("internal", "the relay failed: "+err.Error(), "Try again. If it fails again, run `relay status`.")
	return http.StatusInternalServerError, answer
}

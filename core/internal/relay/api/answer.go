package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/relay/refusal"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// stream is a handler's result that writes its own answer, bit by bit.
type stream func(http.ResponseWriter)

var statuses = map[refusal.Kind]int{
	refusal.Invalid:     http.StatusBadRequest,
	refusal.Forbidden:   http.StatusForbidden,
	refusal.NotFound:    http.StatusNotFound,
	refusal.Conflict:    http.StatusConflict,
	refusal.Gone:        http.StatusGone,
	refusal.TooLarge:    http.StatusRequestEntityTooLarge,
	refusal.TooMany:     http.StatusTooManyRequests,
	refusal.Unsupported: http.StatusNotImplemented,
}

func (a *API) answer(w http.ResponseWriter, data any, err error) {
	w.Header().Set("Content-Type", "application/json")
	if write, isStream := data.(stream); isStream {
		write(w)
		return
	}
	status, answer := a.wrap(data, err)
	w.WriteHeader(status)
	encode(w, answer)
}

// patiently answers with the result of slow work, and until then writes an empty line at each
// heartbeat. After the first of those the status is 200, and only the body tells of a failure.
func (a *API) patiently(work func() (any, error)) stream {
	return func(w http.ResponseWriter) {
		done := make(chan struct{})
		hasWritten := make(chan bool, 1)
		go func() { hasWritten <- beatUntil(w, done) }()
		data, err := func() (any, error) {
			defer close(done)
			return work()
		}()
		status, answer := a.wrap(data, err)
		if !<-hasWritten {
			w.WriteHeader(status)
		}
		encode(w, answer)
	}
}

func beatUntil(w http.ResponseWriter, done <-chan struct{}) (hasWritten bool) {
	for {
		select {
		case <-done:
			return hasWritten
		case <-time.After(wire.Heartbeat):
			_, _ = io.WriteString(w, "\n") // the client may have gone
			_ = http.NewResponseController(w).Flush()
			hasWritten = true
		}
	}
}

func encode(w io.Writer, answer wire.Answer[any]) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // a session copies commands out of the answer
	_ = encoder.Encode(answer)   // the client has gone
}

func (a *API) wrap(data any, err error) (status int, answer wire.Answer[any]) {
	if err == nil {
		return http.StatusOK, wire.Answer[any]{OK: true, Data: data}
	}
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		answer.Error = &wire.Error{Code: refused.Code, Message: refused.Message, Hint: refused.Hint}
		return statuses[refused.Kind], answer
	}
	a.Log.Error("answering a request", "error", err)
	if known, ok := errors.AsType[*problem.Error](err); ok {
		answer.Error = &wire.Error{Code: cmp.Or(known.Code, "unavailable"), Message: known.Error(), Hint: known.Hint}
		return http.StatusServiceUnavailable, answer
	}
	answer.Error = &wire.Error{Code: "internal", Message: "the relay failed: " + err.Error(), Hint: "Check that the disk has room, then try again."}
	return http.StatusInternalServerError, answer
}

package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"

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

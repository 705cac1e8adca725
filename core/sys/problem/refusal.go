package problem

import (
	"fmt"
	"net/http"
)

// This file is the error that is the caller's to mend.

// Kind is the sort of mistake. Its value is the status that the socket answers with.
type Kind int

// The kinds.
const (
	Invalid     Kind = http.StatusBadRequest
	Forbidden   Kind = http.StatusForbidden
	NotFound    Kind = http.StatusNotFound
	Conflict    Kind = http.StatusConflict
	Gone        Kind = http.StatusGone
	TooLarge    Kind = http.StatusRequestEntityTooLarge
	TooMany     Kind = http.StatusTooManyRequests
	Unsupported Kind = http.StatusNotImplemented
)

// Refusal is a refusal, with the step that gets past it.
type Refusal struct {
	Kind    Kind
	Code    string // stable, for scripts
	Message string
	Hint    string
}

func (e *Refusal) Error() string { return e.Message }

// Refuse words a refusal.
func Refuse(kind Kind, code, hint, format string, args ...any) *Refusal {
	return &Refusal{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...), Hint: hint}
}

// BadRequest refuses a request that is malformed.
func BadRequest(format string, args ...any) error {
	return Refuse(Invalid, "bad_request", "", format, args...)
}

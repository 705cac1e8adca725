// Package refusal is the error that is the caller's to mend.
package refusal

import "fmt"

// Kind is the sort of mistake, from which the api takes its HTTP status.
type Kind int

// The kinds.
const (
	Invalid Kind = iota
	Forbidden
	NotFound
	Conflict
	Gone
	TooLarge
	TooMany
	Unsupported
)

// Error is a refusal, with the step that gets past it.
type Error struct {
	Kind    Kind
	Code    string // stable, for scripts
	Message string
	Hint    string
}

func (e *Error) Error() string { return e.Message }

// New words a refusal.
func New(kind Kind, code, hint, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...), Hint: hint}
}

// BadRequest refuses a request that is malformed.
func BadRequest(format string, args ...any) error {
	return New(Invalid, "bad_request", "", format, args...)
}

// Package problem is what people are told when something is wrong: the one error type, and the
// findings of a check. Each has a cause, and a hint that gives the next step.
package problem

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Error is a failure with the step that gets past it.
type Error struct {
	Path  string // the file concerned, if any
	Line  int    // from 1; 0 when no line is to blame
	Cause error
	Hint  string
	Code  string // stable, for scripts; empty where there is none
	Usage bool   // the command line was wrong, rather than the machine
	// Status is the HTTP status with which the relay refuses a request. It is 0 in any other error.
	Status int
}

// New describes a failure. A cause that repeats the path is reduced to its reason.
func New(path string, cause error, hint string) *Error {
	switch wrapped := cause.(type) { //nolint:errorlint // only the outermost layer repeats the path
	case *fs.PathError:
		cause = wrapped.Err
	case *os.LinkError:
		cause = wrapped.Err
	}
	return &Error{Path: path, Cause: cause, Hint: hint}
}

// Usage describes a wrong command line.
func Usage(cause, hint string) *Error {
	return &Error{Cause: errors.New(cause), Hint: hint, Usage: true}
}

// Coded describes a failure that scripts can tell by its code.
func Coded(code, cause, hint string) *Error {
	return &Error{Code: code, Cause: errors.New(cause), Hint: hint}
}

// From returns the Error in err's chain, or wraps err in one without a hint.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Cause: err}
}

func (e *Error) Error() string {
	switch {
	case e.Path == "":
		return e.Cause.Error()
	case e.Line > 0:
		return fmt.Sprintf("%s: line %d: %v", e.Path, e.Line, e.Cause)
	}
	return fmt.Sprintf("%s: %v", e.Path, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// document is an Error as JSON.
type document struct {
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// MarshalJSON gives scripts the parts of the error by name.
func (e *Error) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // a session copies commands out of a hint
	err := encoder.Encode(document{e.Path, e.Line, e.Code, e.Cause.Error(), e.Hint})
	return text.Bytes(), err
}

// UnmarshalJSON reads an error that another run of this program has printed.
func (e *Error) UnmarshalJSON(data []byte) error {
	var d document
	if err := json.Unmarshal(data, &d); err != nil {
		return err
	}
	*e = Error{Path: d.Path, Line: d.Line, Cause: errors.New(d.Message), Hint: d.Hint, Code: d.Code}
	return nil
}

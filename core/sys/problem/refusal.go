package problem

import (
	"errors"
	"fmt"
	"net/http"
)

// Refuse describes a request that the relay turns down, and that its caller can mend. The status
// is the one that the socket answers with.
func Refuse(status int, code, hint, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Cause: fmt.Errorf(format, args...), Hint: hint}
}

// BadRequest refuses a request that is malformed.
func BadRequest(format string, args ...any) error {
	return Refuse(http.StatusBadRequest, "bad_request", "", format, args...)
}

// AsRefusal returns the first Error in err's chain that has a Status.
func AsRefusal(err error) (*Error, bool) {
	for {
		found, ok := errors.AsType[*Error](err)
		if !ok || found.Status != 0 {
			return found, ok
		}
		err = found.Cause
	}
}

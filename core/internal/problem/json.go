package problem

import "encoding/json"

// MarshalJSON gives scripts the parts of the error by name.
func (e *Error) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Path    string `json:"path,omitempty"`
		Line    int    `json:"line,omitempty"`
		Message string `json:"message"`
		Hint    string `json:"hint,omitempty"`
	}{e.Path, e.Line, e.Cause.Error(), e.Hint})
}

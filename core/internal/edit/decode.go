// Package edit decodes, compares and shows the files that setup edits.
package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentrelay.invalid/relay/core/internal/problem"
)

const jsonSpace = " \t\r\n"

// Decode returns a settings file as strict JSON text of an object, with no byte-order mark.
// The path and the hint are for the error.
func Decode(path string, data []byte, mendHint string) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, problem.New(path, err, "Save the file as UTF-8.")
	}
	if len(text) == 0 {
		return []byte("{}\n"), nil
	}
	value := bytes.TrimLeft(text, jsonSpace)
	if len(value) == 0 {
		return append([]byte("{}"), text...), nil
	}
	if !json.Valid(text) {
		return nil, syntaxError(path, text, mendHint)
	}
	if value[0] != '{' {
		return nil, ErrorAt(path, text, len(text)-len(value), "the settings are not a JSON object", mendHint)
	}
	return text, nil
}

// Parse returns the values in decoded text. Numbers stay json.Number: as float64, two long
// integers could compare equal, and a huge one would fail.
func Parse(text []byte) (values map[string]any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&values)
	return values, err
}

func syntaxError(path string, text []byte, mendHint string) error {
	// A byte that no JSON holds makes a file that ends too soon fail past its end.
	err := json.Unmarshal(append(bytes.Clone(text), 0), new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return problem.New(path, err, mendHint)
	}
	at := int(syntax.Offset) - 1
	before := bytes.TrimRight(text[:at], jsonSpace)
	culprit, _ := utf8.DecodeRune(text[at:])
	cause := fmt.Sprintf("unexpected %q", culprit)
	switch {
	case strings.Contains(syntax.Error(), "max depth"):
		cause = "nested more than 10,000 levels deep"
	case at == len(text):
		cause = "the file ends before its brackets close"
		at = len(before)
	case culprit == '/' || culprit == '#':
		cause = "a comment"
	case (culprit == ']' || culprit == '}') && bytes.HasSuffix(before, []byte(",")):
		cause = "a trailing comma"
		at = len(before)
	case culprit == 0:
		cause = "a NUL byte, as in UTF-16 saved without a byte-order mark"
	}
	return ErrorAt(path, text, at, "not strict JSON: "+cause, mendHint)
}

// ErrorAt is an error that names the line of an offset in text.
func ErrorAt(path string, text []byte, offset int, cause, hint string) error {
	return &problem.Error{Path: path, Line: 1 + bytes.Count(text[:offset], []byte("\n")), Cause: errors.New(cause), Hint: hint}
}

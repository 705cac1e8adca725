// Package edit works on the text of the files that setup edits. It never touches the disk.
//
//   - [Dialect] decodes a JSON settings file, which may have comments and trailing commas.
//   - [Document] edits that text, and leaves every byte outside the edit as it was.
//   - [Equal] compares two texts by their values.
//   - [Format] shows a file in a preview, with the person's own values masked.
package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/sys/problem"
)

const jsonSpace = " \t\r\n"

// Dialect is the JSON that a tool reads. The zero value is strict JSON, in UTF-8 or in UTF-16
// with a byte-order mark.
type Dialect struct {
	Comments       bool // both // and /* */
	TrailingCommas bool
	OnlyUTF8       bool
}

// Lenient accepts everything that any tool's dialect does.
var Lenient = Dialect{Comments: true, TrailingCommas: true}

// Decode returns a settings file as strict JSON text of an object, with no byte-order mark, and
// with spaces for its comments and trailing commas. The path and the hint are for the error.
func (d Dialect) Decode(path string, data []byte, mendHint string) ([]byte, error) {
	text, err := d.Read(path, data, mendHint)
	if err != nil {
		return nil, err
	}
	return []byte(text.Plain), nil
}

// Read is Decode for a caller that needs the comments too. A file with no value gets an empty object.
func (d Dialect) Read(path string, data []byte, mendHint string) (JSONText, error) {
	source := ToUTF8(data)
	if err := d.checkEncoding(data, source); err != nil {
		return JSONText{}, problem.New(path, err, "Save the file as UTF-8.")
	}
	text := ReadJSONText(string(source))
	accepted := d.accepted(text)
	value := bytes.TrimLeft(accepted, jsonSpace)
	switch {
	case len(value) == 0:
		return ReadJSONText(withEmptyObject(text)), nil
	case !json.Valid(accepted):
		return JSONText{}, d.syntaxError(path, accepted, mendHint)
	case value[0] != '{':
		return JSONText{}, ErrorAt(path, accepted, len(accepted)-len(value), "the settings are not a JSON object", mendHint)
	}
	return text, nil
}

// accepted returns the text with spaces for only those comments and trailing commas that the
// dialect allows, so that a strict parser rejects any others.
func (d Dialect) accepted(text JSONText) []byte {
	accepted := []byte(text.Plain)
	if !d.Comments {
		for _, comment := range text.Comments {
			copy(accepted[comment.Start:], text.Source[comment.Start:comment.End])
		}
	}
	if !d.TrailingCommas {
		for _, at := range text.TrailingCommas {
			accepted[at] = ','
		}
	}
	return accepted
}

func withEmptyObject(blank JSONText) string {
	switch {
	case blank.Source == "":
		return "{}\n"
	case len(blank.Comments) == 0:
		return "{}" + blank.Source
	case strings.HasSuffix(blank.Source, "\r\n"):
		return blank.Source + "{}\r\n"
	}
	return strings.TrimSuffix(blank.Source, "\n") + "\n{}\n"
}

// Parse returns the values in decoded text. Numbers stay json.Number: as float64, two long
// integers could compare equal, and a huge one would fail.
func Parse(text []byte) (values map[string]any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&values)
	return values, err
}

func (d Dialect) syntaxError(path string, text []byte, mendHint string) error {
	// With a NUL byte appended, a truncated file fails at an offset past its end, which tells that
	// case from an error in its last byte.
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
	case d.Comments && bytes.HasPrefix(text[at:], []byte("/*")):
		cause = "a comment that is never closed"
	case !d.Comments && (culprit == '/' || culprit == '#'):
		cause = "a comment"
	case (culprit == ']' || culprit == '}') && bytes.HasSuffix(before, []byte(",")):
		cause = "a trailing comma"
		at = len(before)
	case culprit == 0:
		cause = "a NUL byte, as in UTF-16 saved without a byte-order mark"
	}
	if d.Comments {
		return ErrorAt(path, text, at, "not valid JSON: "+cause, mendHint)
	}
	return ErrorAt(path, text, at, "not strict JSON: "+cause, mendHint)
}

// ErrorAt is an error that names the line of an offset in text.
func ErrorAt(path string, text []byte, offset int, cause, hint string) error {
	return &problem.Error{Path: path, Line: 1 + bytes.Count(text[:offset], []byte("\n")), Cause: errors.New(cause), Hint: hint}
}

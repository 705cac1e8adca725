package edit_test

import (
	"testing"

	"agentrelay.invalid/relay/core/internal/edit"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		`{"env": {"A": "x", "B" : 12}, "model": "env"}`: `{"env": {"A": "(hidden)", "B" : "(hidden)"}, "model": "env"}`,
		`{"\u0065nv":{"A":"x"},"env":{"env":["y"]}}`:    `{"\u0065nv":{"A":"(hidden)"},"env":{"env":["(hidden)"]}}`,
		`{"mcp":[{"env":"A=x","b":1},"env","c"]}`:       `{"mcp":[{"env":"(hidden)","b":1},"env","c"]}`,
		"{\"env\": {},\r\n\"a\": null}\n":               "{\"env\": {},\r\n\"a\": null}\n",
	} {
		if got := string(edit.Redact([]byte(text))); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestEqual(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{`{"a":1.0,"b":"\u00e9"}`, `{"b":"é", "a":1}`}:         true,
		{`{"a":1,"a":0.1}`, `{"a":1e-1}`}:                      true,
		{`{"a":9007199254740993}`, `{"a":9007199254740992}`}:   false,
		{`{"a":1e999999999999999}`, `{"a":2e999999999999999}`}: false,
		{`{"a":[1,2]}`, `{"a":[2,1]}`}:                         false,
		{`{"a":null}`, `{}`}:                                   false,
		{`{"a":"1"}`, `{"a":[1]}`}:                             false,
	} {
		if edit.Equal([]byte(pair[0]), []byte(pair[1])) != want {
			t.Errorf("%s and %s: want %t", pair[0], pair[1], want)
		}
	}
}

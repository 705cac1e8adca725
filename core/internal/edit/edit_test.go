package edit_test

import (
	"testing"

	"agentrelay.invalid/relay/core/internal/edit"
)

func TestOnlyOurValuesAreShown(t *testing.T) {
	for name, c := range map[string]struct{ before, after, wantBefore, wantAfter string }{
		"an insertion": {
			`{"key":"a","on":true,"allow":["b",7]}`, `{"key":"a","on":true,"allow":["b",7,"new",10]}`,
			`{"key":"(hidden)","on":true,"allow":["(hidden)","(hidden)"]}`, `{"key":"(hidden)","on":true,"allow":["(hidden)","(hidden)","new",10]}`,
		},
		"an entry of ours that stays": {`{"a":["ours","b"]}`, `{"a":["ours","b","new"]}`, `{"a":["ours","(hidden)"]}`, `{"a":["ours","(hidden)","new"]}`},
		"a restore to another spelling": {
			`{"a":"é","n":1,"z":"old"}`, `{"a":"overridden","a":"\u00e9","n":1.0}`,
			`{"a":"(hidden)","n":"(hidden)","z":"old"}`, `{"a":"(hidden)","a":"(hidden)","n":"(hidden)"}`,
		},
		"a new file":  {``, `{"a":"new"}`, ``, `{"a":"new"}`},
		"a deletion":  {`{"a":"b","c":"ours"}`, ``, `{"a":"(hidden)","c":"ours"}`, ``},
		"a long list": {`{"a":[1,2,3,4,5]}`, `{"a":[1,2,3,4,5,"new"]}`, `{"a":["(5 hidden)"]}`, `{"a":["(5 hidden)","new"]}`},
	} {
		before, after, err := edit.JSONWith("ours").Show([]byte(c.before), []byte(c.after))
		if before != c.wantBefore || after != c.wantAfter || err != nil {
			t.Errorf("%s: got %s, %s, %v", name, before, after, err)
		}
	}
}

func TestRevealStillHidesEnv(t *testing.T) {
	for text, want := range map[string]string{
		`{"env": {"A": "x", "B" : 12}, "model": "env"}`: `{"env": {"A": "(hidden)", "B" : "(hidden)"}, "model": "env"}`,
		`{"\u0065nv":{"A":"x"},"env":{"env":["y"]}}`:    `{"\u0065nv":{"A":"(hidden)"},"env":{"env":["(hidden)"]}}`,
		`{"mcp":[{"env":"A=x","b":1},"env","c"]}`:       `{"mcp":[{"env":"(hidden)","b":1},"env","c"]}`,
		"{\"env\": {},\r\n\"a\": null}\n":               "{\"env\": {},\r\n\"a\": null}\n",
	} {
		if got, _, _ := edit.JSONWith().(edit.Revealer).Reveal([]byte(text), nil); got != want {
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

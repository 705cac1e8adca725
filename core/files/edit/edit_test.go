package edit_test

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/files/edit"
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

func TestEveryCommentIsMasked(t *testing.T) {
	const text = "{ // \"key\": \"s3cret\"\r\n/* \"env\": {\n\"A\": \"s3cret\"} */ \"env\" /**/ : {\"B\": \"s3cret\",}, \"url\": \"a//b\"}"
	const masked = "{ // (hidden)\r\n/* (hidden)\n */ \"env\" /* (hidden) */ : {\"B\": \"(hidden)\",}, \"url\": "
	if _, got, err := edit.JSONWith().Show([]byte(text), []byte(text)); got != masked+`"(hidden)"}` || err != nil {
		t.Errorf("shown as %q, %v", got, err)
	}
	if got, _, err := edit.JSONWith().(edit.Revealer).Reveal([]byte(text), nil); got != masked+`"a//b"}` || err != nil {
		t.Errorf("revealed as %q, %v", got, err)
	}
}

func TestADialectRefusesWhatItsToolDoesNotRead(t *testing.T) {
	comments := edit.Dialect{Comments: true, OnlyUTF8: true}
	for _, c := range []struct {
		dialect    edit.Dialect
		text, want string // want is empty for a file that is read
	}{
		{edit.Dialect{}, "{\n// c\n}", "line 2: not strict JSON: a comment"},
		{edit.Dialect{}, "// c", "line 1: not strict JSON: a comment"},
		{edit.Dialect{}, "{\"a\": 1,\n}", "line 1: not strict JSON: a trailing comma"},
		{comments, "\ufeff/* a */ {} // b", ""},
		{comments, "// nothing yet", ""},
		{comments, "{\n\"a\": 1, // c\n}", "line 2: not valid JSON: a trailing comma"},
		{comments, "\xff\xfe{\x00}\x00", "UTF-16"},
		{edit.Lenient, "{\"a\": [1, /* c */ ],}", ""},
		{edit.Lenient, "\xff\xfe{\x00}\x00", ""},
		{edit.Lenient, "\xff\xfe\x00\xd8{\x00}\x00", "not valid UTF-16"},
		{edit.Lenient, "{\"a\": [,]}", "unexpected ','"},
		{edit.Lenient, "{\"a\": [1,,]}", "unexpected ','"},
		{edit.Lenient, "{}\n/* c", "line 2: not valid JSON: a comment that is never closed"},
		{edit.Lenient, "{} /*/", "never closed"},
		{edit.Lenient, "{} # c", "unexpected '#'"},
		{edit.Lenient, "// c\n[]", "line 2: the settings are not a JSON object"},
	} {
		_, err := c.dialect.Decode("settings.json", []byte(c.text), "")
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v, %q: got %v, want %q", c.dialect, c.text, err, c.want)
		}
	}
}

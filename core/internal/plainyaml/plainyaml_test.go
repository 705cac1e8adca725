package plainyaml_test

import (
	"testing"

	"agentrelay.invalid/relay/core/internal/plainyaml"
)

func TestRead(t *testing.T) {
	for document, want := range map[string]string{
		"---\n# mine\nb:\n  c: False # off\r\n\n  a: 'it''s # here'\nd:\n": `{"b":{"c":false,"a":"it's # here"},"d":null}`,
		"off:\n- module:one\n- \"two\"\nnext: 1":                           `{"off":["module:one","two"],"next":"1"}`,
		"rules:\n  - match: git *\n    then: allow\n  -\n    match: \"*\"": `{"rules":[{"match":"git *","then":"allow"},{"match":"*"}]}`,
		"a: {\"*\": deny, b: [x:y, z z,]}":                                 `{"a":{"*":"deny","b":["x:y","z z"]}}`,
		"{\n  \"a\": {\"b\":false}\n}\n":                                   `{"a":{"b":false}}`,
		"text: |\n  not: a key\n\"*\": ask":                                `{"text":"| not: a key","*":"ask"}`,
		"":                                                                 `null`,
	} {
		if got := plainyaml.Read(document).Raw; got != want {
			t.Errorf("%q reads as %s, want %s", document, got, want)
		}
	}
}

func FuzzReadEnds(f *testing.F) {
	f.Add("- - a:\n    - '\n ] b: \"")
	f.Fuzz(func(t *testing.T, document string) {
		if plainyaml.Read("known: here\nrest:\n "+document).Get("known").Str != "here" {
			t.Error("later text hides an earlier setting")
		}
	})
}

package edit_test

import (
	"encoding/json"
	"testing"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/testkit"
)

func text(t *testing.T, doc *edit.Document) string {
	t.Helper()
	out, err := doc.Text()
	testkit.Must(t, err)
	return out.Source
}

func TestAppendFollowsTheStyle(t *testing.T) {
	for before, want := range map[string]string{
		`{"l":[1]}`:                           `{"l":[1,{"k":["<é>"]}]}`,
		`{"l": [1,2]}`:                        `{"l": [1,2,{"k": ["<é>"]}]}`,
		`{ "l": [ ] }`:                        `{ "l": [ {"k": ["<é>"]} ] }`,
		"{\n \"l\": []\n}\n":                  "{\n \"l\": [\n  {\n   \"k\": [\n    \"<é>\"\n   ]\n  }\n ]\n}\n",
		"{\r\n\t\"l\" : [\r\n\t]\r\n}":        "{\r\n\t\"l\" : [\r\n\t\t{\r\n\t\t\t\"k\" : [\r\n\t\t\t\t\"<é>\"\r\n\t\t\t]\r\n\t\t}\r\n\t]\r\n}",
		"{\n \"l\": [\n  1,\n\n  2, 3\n ]\n}": "{\n \"l\": [\n  1,\n\n  2, 3,\n  {\n   \"k\": [\n    \"<é>\"\n   ]\n  }\n ]\n}",
		"{\"l\": [ 1\n, 2\n]}":                "{\"l\": [ 1\n, 2\n, {\n    \"k\": [\n      \"<é>\"\n    ]\n  }\n]}",
	} {
		doc := edit.NewDocument(before)
		doc.Append("l", `{"k":[`+edit.EncodeJSON("<é>")+`]}`)
		if got := text(t, doc); got != want {
			t.Errorf("from %q\n got %q\nwant %q", before, got, want)
		}
	}
}

func TestRemoveLeavesNoBlankLine(t *testing.T) {
	doc := edit.NewDocument("{\n  \"a\": 1,\n  \"b\": [\n    2\n  ]\n}\n")
	doc.Remove("b", 0)
	doc.Remove("", 0)
	if got := text(t, doc); got != "{\n  \"b\": []\n}\n" {
		t.Errorf("got %q", got)
	}
}

func TestWhatCannotTakeTheEditIsAnError(t *testing.T) {
	for _, before := range []string{`{"l":[]} /*`, "\ufeff{\"l\":[]}", `{"l":[,]}`, `{"l":{}}`, `{"l":"x"}`, `{}`} {
		doc := edit.NewDocument(before)
		doc.Append("l", "1")
		if got, err := doc.Text(); err == nil {
			t.Errorf("%q became %q", before, got.Source)
		}
	}
}

// FuzzInsertThenRemove: any valid object takes an insertion that only inserts, and that Remove undoes.
func FuzzInsertThenRemove(f *testing.F) {
	for _, seed := range []string{"{}", ` {"l":[ ],"l":[1]} `, "{\r\n\t\"\\u006c\": [1\n, 2 ,\n3]\r\n}", "{\"a\"\n:\n1e3}"} {
		f.Add(seed, "it's <\"é\">")
	}
	f.Fuzz(func(t *testing.T, before, value string) {
		var object map[string]json.RawMessage
		if json.Unmarshal([]byte(before), &object) != nil || object == nil {
			t.Skip()
		}
		doc, path := edit.NewDocument(before), ""
		if doc.Get("l").IsArray() {
			path = "l"
		}
		raw, had := doc.Get(path).Raw, len(doc.Children(path))
		if nested := `{"k":[` + edit.EncodeJSON(value) + `]}`; path == "" {
			doc.Add(path, value, nested)
		} else {
			doc.Append(path, nested)
		}
		if after := text(t, doc); !json.Valid([]byte(after)) || !testkit.OnlyInserts(before, after) || len(doc.Children(path)) != had+1 {
			t.Fatalf("%q became %q", before, after)
		}
		doc.Remove(path, had)
		doc.Respell(path, raw)
		if got := text(t, doc); got != before {
			t.Fatalf("%q came back as %q", before, got)
		}
	})
}

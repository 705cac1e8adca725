package edit_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/testkit"
)

func TestACommentStaysBesideWhatItDescribes(t *testing.T) {
	for before, want := range map[string]string{
		"[\n  1 // one\n]":                  "[\n  1, // one\n  8,\n  9\n]",
		"[\r\n\t1, // one\r\n\t// 2\r\n]":   "[\r\n\t1, // one\r\n\t// 2\r\n\t8,\r\n\t9,\r\n]",
		"[\n  1,\n]":                        "[\n  1,\n  8,\n  9,\n]",
		"[1,]":                              "[1, 8, 9,]",
		"[1 /* one, two */]":                "[1, /* one, two */ 8, 9]",
		"[1 // one\n]":                      "[1, // one\n  8, 9\n]",
		"[ /* none */ ]":                    "[ /* none */ 8, 9 ]",
		"[\n  // none\n]":                   "[\n  // none\n  8,\n  9\n]",
		"[\n  /* one\n     */ 1\n]":         "[\n  /* one\n     */ 1,\n  8,\n  9\n]",
		"[ 1 // one\n, 2 // two\n]":         "[ 1 // one\n, 2 // two\n, 8\n, 9\n]",
		"[\"http://a\", \"/*\"] // the end": "[\"http://a\", \"/*\", 8, 9] // the end",
	} {
		doc := edit.NewDocument(before)
		had := len(doc.Children(""))
		doc.Append("", "8", "9")
		if got := text(t, doc); got != want {
			t.Errorf("from %q\n got %q\nwant %q", before, got, want)
		}
		doc.Remove("", had)
		doc.Remove("", had)
		if got := text(t, doc); got != before {
			t.Errorf("%q came back as %q", before, got)
		}
	}
}

func TestRemoveKeepsTheCommentsAroundAndInside(t *testing.T) {
	for before, want := range map[string]string{
		"[\n  1, // one\n  2, // two\n  3\n]":           "[\n  1, // one\n  // two\n  3\n]",
		"[\n  1,\n  // above\n  2 // beside\n]":         "[\n  1\n  // above\n  // beside\n]",
		"[\n  1,\n  [ // a\n    2 /* b */\n  ],\n 3]":   "[\n  1,\n  // a\n  /* b */\n 3]",
		"[1, [2 // inside\n], 3]":                       "[1, // inside\n  3]",
		"[\n  1, // one\n  2, 3\n]":                     "[\n  1, // one\n  3\n]",
		"[\n  1, // one\n  2]":                          "[\n  1 // one\n  ]",
		"[\r\n  1, // one\r\n  2,\r\n  // end\r\n]\r\n": "[\r\n  1, // one\r\n  // end\r\n]\r\n",
	} {
		doc := edit.NewDocument(before)
		doc.Remove("", 1)
		if got := text(t, doc); got != want {
			t.Errorf("from %q\n got %q\nwant %q", before, got, want)
		}
	}
}

func commentedSettings(t *rapid.T) (text string, comments []string) {
	return testkit.Commented(t, testkit.WithTrailingCommas(t, testkit.Settings().Draw(t, "settings")), "note")
}

func TestAnInsertionAmongCommentsIsUndoneExactly(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		before, _ := commentedSettings(t)
		doc := edit.NewDocument(before)
		path := rapid.SampledFrom([]string{"", "permissions", "hooks", "env"}).Draw(t, "path")
		if !doc.Get(path).Exists() {
			path = ""
		}
		spelling, had := doc.Spelling(path), len(doc.Children(path))
		doc.Add(path, "ours", `{"k":[1,2]}`)
		after, err := doc.Text()
		if err != nil || !testkit.OnlyInserts(before, after.Source) || doc.Get(path).Get("ours.k.1").Int() != 2 {
			t.Fatalf("%s\nbecame (%v)\n%s", before, err, after.Source)
		}
		doc.Remove(path, had)
		doc.Respell(path, spelling)
		if back, err := doc.Text(); err != nil || back.Source != before {
			t.Fatalf("%q\ncame back (%v) as\n%q\nfrom\n%q", before, err, back.Source, after.Source)
		}
	})
}

func TestNoRemovalLosesAComment(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		before, comments := commentedSettings(t)
		doc := edit.NewDocument(before)
		for left := len(doc.Children("")); left > 0; left-- {
			doc.Remove("", rapid.IntRange(0, left-1).Draw(t, "child"))
		}
		after, err := doc.Text()
		if err != nil || !edit.IsEmpty(doc.Get("")) || !slices.Equal(edit.ReadJSONText(after.Source).CommentTexts(), comments) {
			t.Fatalf("%q\nbecame (%v)\n%q", before, err, after.Source)
		}
	})
}

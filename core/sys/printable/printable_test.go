package printable_test

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/sys/printable"
)

func TestEscapes(t *testing.T) {
	const text = "é世\t\n\r\x1b[2J\u009b\u202e\u2028\xff"
	const rest = `\r\x1b[2J\u009b\u202e\u2028\xff`
	if got := printable.Line(text); got != `é世\t\n`+rest {
		t.Errorf("Line: %q", got)
	}
	if got := printable.Text(text); got != "é世\t\n"+rest {
		t.Errorf("Text: %q", got)
	}
}

func TestFirstLines(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "",
		"\na\r\n\n\tb\x1b[2J\n":  "│ a\n│  b\\x1b[2J",
		"a\nb\nc\n\n":            "│ a\n│ b\n│ c",
		"a\nb\nc\nd":             "│ a\n│ b\n│ c\n│ …",
		strings.Repeat("世", 201): "│ " + strings.Repeat("世", 200) + "…",
	} {
		if got := printable.FirstLines(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

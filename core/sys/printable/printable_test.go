package printable_test

import (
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

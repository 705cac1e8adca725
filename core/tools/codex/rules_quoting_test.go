package codex

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/sys/host"
)

func TestTheSandboxHintRespellsABodyThatItCanShow(t *testing.T) {
	inCodex := host.Host{Env: []string{threadVariable + "=1"}}
	for body, ending := range map[string]string{
		"It's `a`\n\"b\"":                   "\n--body 'It'\"'\"'s `a`\n\"b\"'",
		"a carriage\rreturn":                apostrophe + ".",
		strings.Repeat("a", maxRespelled+1): apostrophe + ".",
	} {
		if got := sandboxHint(inCodex, body); !strings.HasSuffix(got, ending) {
			t.Errorf("%.20q: got %q", body, got)
		}
	}
	if got := sandboxHint(host.Host{}, "text"); got != "" {
		t.Errorf("outside Codex: got %q", got)
	}
}

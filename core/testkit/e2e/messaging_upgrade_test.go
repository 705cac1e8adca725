//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestCommandsMeetTheFirstReleasesRelay(t *testing.T) {
	m, _ := releasedHome(t, firstRelease)
	for command, want := range map[string]string{
		"agents": "bob", "send bob hello": "Sent", "log #general --threads": "@bob", "message inbox check --as bob": "first",
	} {
		if output := m.mustRelay(strings.Fields(command)...); !strings.Contains(output, want) {
			t.Errorf("%s lacks %q:\n%s", command, want, output)
		}
	}
	for _, command := range []string{"log", "log --follow", "rename bob rob", "send bob hello --later"} {
		got := m.relay(strings.Fields(command)...)
		if got.exit != 1 || !strings.Contains(got.stderr, "earlier release") || !strings.Contains(got.stderr, "init --yes") {
			t.Errorf("%s: %v", command, got)
		}
	}
	m.mustRelay("init", "--yes")
	m.mustRelay("send", "bob", "hello", "--later")
}

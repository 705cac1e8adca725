package gemini_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/tools/gemini"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

// The real tool also stops some of these by itself, and so cannot show that the pattern does.
func TestThePolicyAloneTakesOnlyLiteralWords(t *testing.T) {
	s := grant.Speller{Probe: "/home/dana/c++/probe", Socket: "/home/dana/relay.sock", Home: "/home/dana", Plain: true}
	pattern := regexp.MustCompile(gemini.Pattern(s))
	for _, c := range tooltest.Corpus(s, filepath.Join("/", "marks")) {
		want := !c.Hostile() && c.Name != tooltest.HereDocumentCase
		if got := pattern.MatchString(gemini.AsMatched(map[string]any{"command": c.Command, "description": gemini.Mark})); got != want {
			t.Errorf("%s is allowed: %t\n%s", c.Name, got, c.Command)
		}
	}
}

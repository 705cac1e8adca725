package tui

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/screens"
)

func setUpHost(t *testing.T, logins ...string) host.Host {
	h := newHost(t, logins...)
	_, err := core.Job{Operation: record.Setup}.Apply(t.Context(), h)
	must(t, err)
	return h
}

func TestWithEveryToolNoStepHidesMoreThanAScreenful(t *testing.T) {
	const bodyRows = 18
	h := newHost(t, ".claude", ".claude-work", ".claude-client")
	s := start(t, h, core.Job{Operation: record.Setup, Request: tool.Request{Tools: tools.IDs()}})
	keys := ""
	for _, name := range []screens.StepName{screens.StepFind, screens.StepRules, screens.StepChanges, screens.StepConsent} {
		drawn := s.press(keys, "● "+string(name))
		hidden := 0
		for _, match := range regexp.MustCompile(`↓ (\d+) more`).FindAllStringSubmatch(drawn, -1) {
			rows, _ := strconv.Atoi(match[1])
			hidden += rows
		}
		// Each tool has its two rows, or with many tools its one row, before any rule.
		hidesATool := slices.ContainsFunc(tools.Infos(), func(info tool.Info) bool { return !strings.Contains(drawn, info.Title) })
		hidesWhatAsks := len(tools.IDs()) <= 5 && strings.Count(drawn, " asks  ") != len(tools.IDs())
		if hidden > bodyRows || name == screens.StepRules && (hidesATool || hidesWhatAsks) {
			t.Errorf("%s hides %d rows:\n%s", name, hidden, drawn)
		}
		keys = enter
	}
}

func TestDisconnectingALoginShowsNoRulesAndTriesNothing(t *testing.T) {
	s := start(t, setUpHost(t, ".claude", ".claude-work"), setup)
	s.press(down+enter, "● Find")
	changes := s.press(down+" "+enter, "● Changes", "delete  ~/.claude-work/settings.json")
	consent := s.press(enter, "Make these changes?")
	if strings.Contains(changes, string(screens.StepRules)) || strings.Contains(changes, "~/.claude/") || strings.Contains(consent, "without asking") {
		t.Errorf("it shows what stays the same:\n%s%s", changes, consent)
	}
	s.press("y", "● Done")
	s.finish(enter)
}

func TestTurningAnOptionOnShowsOnlyThatTerm(t *testing.T) {
	s := start(t, setUpHost(t, ".claude"), setup)
	s.press(down+enter, "o options")
	s.press("o", "[ ] Direct delivery")
	if rules := s.press(" "+enter+enter, "● Rules", "crossSessionInbound", "own hold is off"); strings.Contains(rules, "Read a message") {
		t.Errorf("it shows rules that are in place:\n%s", rules)
	}
}

func TestAMovedSocketShowsTheRulesAgain(t *testing.T) {
	h := setUpHost(t, ".claude")
	s := start(t, h, core.Job{Operation: record.Setup, Request: tool.Request{Socket: "~/moved.sock"}})
	s.press(enter, "● Rules", "moved.sock")
}

func TestWithNothingToChangeTheProofIsOnlyOffered(t *testing.T) {
	s := start(t, setUpHost(t, ".claude"), setup)
	s.press(enter, "Run the proof anyway?")
	s.press(down+enter, "Proved")
	wantIn(t, s.finish(enter+enter+enter), "nothing to change")
}

func TestAFolderCompletesKeepsItsTextAndIsDoubted(t *testing.T) {
	h := newHost(t, ".claude")
	for _, name := range []string{"music", "museum"} {
		must(t, os.Mkdir(filepath.Join(h.Home(), name), 0o755))
	}
	s := start(t, h, setup)
	s.press("a~/m\t", "folder: ~/mus", "museum/  music/")
	s.press(enter, "no such folder")
	s.press("i\t", "folder: ~/music/")
	s.press(enter, "❯ [x] Claude Code  ~/music", "! ")
}

func TestASetupThatLostItsFolderAsksWhoseTheEntriesAre(t *testing.T) {
	for name, c := range map[string]struct {
		adopt bool
		keys  string
		ours  bool
	}{"left alone": {}, "all ticked": {keys: "a", ours: true}, "with --adopt": {adopt: true, ours: true}} {
		t.Run(name, func(t *testing.T) {
			h := setUpHost(t, ".claude")
			must(t, os.RemoveAll(filepath.Join(h.Home(), ".agent-relay-setup")))
			s := start(t, h, core.Job{Operation: record.Setup, Adopt: c.adopt})
			s.press(enter, "from an earlier relay setup?")
			s.press(c.keys+enter, "● Rules")
			s.press(enter+enter, "Whoever can message them")
			s.press("y", "Proved")
			s.finish("q")

			_, err := core.Job{Operation: record.Uninstall}.Apply(t.Context(), h)
			must(t, err)
			left, _ := os.ReadFile(filepath.Join(h.Home(), ".claude", "settings.json"))
			if strings.Contains(string(left), "relay read") == c.ours {
				t.Errorf("after an uninstall, the file holds:\n%s", left)
			}
		})
	}
}

func TestWithEveryToolDoneFitsWhereverTheProgramIs(t *testing.T) {
	for _, length := range []int{70, 120, 200} {
		h := newHost(t, ".claude", ".claude-work")
		far := filepath.Join(h.Home(), strings.Repeat("x", length))
		must(t, os.Rename(h.Executable, far))
		h.Executable = far
		s := start(t, h, core.Job{Operation: record.Setup, Request: tool.Request{Tools: tools.IDs()}})
		s.press(toConsent, "Make these changes?")
		s.press("y", "Proved")
		if done := s.press(enter+enter, "● Done", "finish"); strings.Contains(done, "more line") {
			t.Errorf("with a name of %d letters, it scrolls:\n%s", length, done)
		}
		s.finish(enter)
	}
}

package screens

import (
	"fmt"
	"io"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

func open(screen Screen, width, height int) *Model {
	m := NewModel(NewTheme(io.Discard))
	m.Show(screen)
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	return m
}

var namedKeys = map[string]tea.KeyType{
	"down": tea.KeyDown, "up": tea.KeyUp, "tab": tea.KeyTab, "enter": tea.KeyEnter, "esc": tea.KeyEsc, "pgdown": tea.KeyPgDown,
}

// press types keys.
func press(m *Model, keys ...string) {
	for _, name := range keys {
		msg := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
		if named, known := namedKeys[name]; known {
			msg = tea.KeyMsg{Type: named}
		}
		m.Update(msg)
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

func TestEveryRuleIsReachableAtAnySize(t *testing.T) {
	rule := "Bash('/Users/世界/" + strings.Repeat("a-long-folder/", 12) + "probe' relay read --socket /s *)"
	screen := Author{}.Rules(&core.Grant{ByTool: []tool.Grant{{
		Rules: []grant.Rule{{Text: rule, Purpose: "Read."}},
		Terms: []tool.Term{{Summary: "The hook", Exact: rule}},
	}}})
	var want strings.Builder
	NewTheme(&want).Print(Screen{Text: screen.fullText()})

	for _, size := range [][2]int{{80, 24}, {120, 40}, {40, 10}} {
		m := open(screen, size[0], size[1])
		press(m, "e")
		seen := ""
		for m.detail.below() > 0 {
			seen += strings.Split(m.View(), "\n")[len(m.header())]
			press(m, "down")
		}
		if squeeze(seen+strings.Join(m.detail.view(), "")) != squeeze(want.String()) {
			t.Errorf("at %v, scrolling shows:\n%s", size, seen)
		}
	}
}

func TestTheFocusedRowStaysOnAShortScreen(t *testing.T) {
	var choices core.Choices
	for i := range 30 {
		choices.Targets = append(choices.Targets, tool.Target{Title: fmt.Sprintf("Login %d.", i), Details: []string{"me@example.com"}})
	}
	m := open(Author{}.Found(choices, nil), 80, 8)
	for i := range 30 {
		if !strings.Contains(m.View(), fmt.Sprintf("❯ [ ] Login %d.", i)) {
			t.Fatalf("row %d is off screen:\n%s", i, m.View())
		}
		m.Update(tea.KeyMsg{Type: tea.KeyDown})
		m.Update(tea.WindowSizeMsg{Width: 80, Height: 8 + 12*(i%2)})
	}
}

func TestOutsideTextCannotDriveTheTerminal(t *testing.T) {
	const hostile = "a\x1b]0;x\a\r\u009b"
	failure := &problem.Error{Path: hostile, Cause: io.EOF, Hint: hostile}
	for _, screen := range []Screen{
		Author{}.Found(core.Choices{Targets: []tool.Target{{Path: hostile, Details: []string{hostile}}}}, failure),
		Author{}.Changes(&core.Plan{Changes: []core.Change{{Action: core.Create, Path: hostile}}}, false),
		Author{}.Applying(core.Progress{Done: 1, Total: 2, Path: hostile}),
		Author{}.Reply(hostile, hostile, nil),
	} {
		var printed strings.Builder
		NewTheme(&printed).Print(screen)
		if shown := printed.String() + open(screen, 80, 24).View(); strings.ContainsAny(shown, "\x1b\a\r\u009b") || !strings.Contains(shown, `a\x1b]0;x`) {
			t.Errorf("got %q", shown)
		}
	}
}

func TestTheCursorFollowsItsSessionAsOthersComeAndGo(t *testing.T) {
	list := func(names ...string) Screen {
		var sessions []api.Agent
		for _, name := range names {
			sessions = append(sessions, api.Agent{Name: name})
		}
		return Author{}.ChoosePing(sessions, nil)
	}
	m := open(list("b"), 80, 24)
	m.Update(tea.KeyMsg{Type: tea.KeyDown})
	for _, c := range []struct {
		screen Screen
		want   string
	}{{list("a", "b"), "b"}, {list("a", "c"), ""}} {
		m.Refresh(c.screen)
		if answer, _ := m.Update(tea.KeyMsg{Type: tea.KeyEnter}); answer.Items[answer.Chosen].Value != c.want {
			t.Errorf("Enter chose %+v, want %q", answer.Items[answer.Chosen], c.want)
		}
	}
}

func hugeDiff() Screen {
	diff := "@@ -0,0 +1,10000 @@\n" + strings.Repeat("+      \"Bash("+strings.Repeat("word ", 20)+")\",\n", 10_000)
	file := changedFile{Change: core.Change{Action: core.Edit, Tool: "a", Path: "/settings.json"}, personal: true, diff: diff}
	return Author{}.changes(&core.Plan{}, []changedFile{file, file}, false)
}

// BenchmarkScroll is one key press and one redraw in a diff of 10,000 long lines.
func BenchmarkScroll(b *testing.B) {
	m := open(hugeDiff(), 80, 24)
	press(m, "tab")
	for b.Loop() {
		press(m, "down", "up")
		m.View()
	}
}

// BenchmarkMoveBetweenDiffs is a move of the cursor from one such diff to another, and back.
func BenchmarkMoveBetweenDiffs(b *testing.B) {
	m := open(hugeDiff(), 120, 40)
	for b.Loop() {
		press(m, "down", "up")
		m.View()
	}
}

// BenchmarkOpenDiff is the first drawing of such a diff.
func BenchmarkOpenDiff(b *testing.B) {
	for b.Loop() {
		open(hugeDiff(), 80, 24).View()
	}
}

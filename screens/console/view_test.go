package console

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/screens"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestGolden(t *testing.T) {
	for name, act := range map[string]func(*screen){
		"traffic": func(*screen) {},
		"session": func(s *screen) {
			s.hit(tea.KeyTab)
			s.write("Two things:")
			s.hit(tea.KeyCtrlJ)
			s.write("- raise the limit")
		},
		"held":  func(s *screen) { s.hit(tea.KeyTab, tea.KeyTab) },
		"team":  func(s *screen) { s.joinTeam() },
		"queue": func(s *screen) { s.holds(request) },
		"review": func(s *screen) {
			s.holds(request, api.File{Size: 412, Path: "/home/sam/.agent-relay/attachments/5-deploy.sh"})
			s.holds("And restart it.")
			s.hit(tea.KeyCtrlR)
		},
		"always": func(s *screen) {
			s.holds(request)
			s.hit(tea.KeyCtrlR, tea.KeyEnd)
			s.write("a")
		},
		"help": func(s *screen) { s.write("?") },
		"empty": func(s *screen) {
			*s = *openScreen(s.T, &fakeRelay{}, s.width, s.height)
			s.take(api.Event{Roster: &api.Roster{You: "sam"}})
		},
		"offline": func(s *screen) {
			s.take(disconnectedMsg{&problem.Error{Cause: errors.New("the relay does not answer"), Hint: "Run `relay status`."}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got strings.Builder
			for _, size := range [][2]int{{80, 24}, {120, 40}, {50, 14}, {24, 7}} {
				s := openScreen(t, workingDay(), size[0], size[1])
				act(s)
				fmt.Fprintf(&got, "== %dx%d\n", size[0], size[1])
				for row := range strings.Lines(s.text()) {
					fmt.Fprintln(&got, strings.TrimRight(row, " \n"))
				}
			}
			path := filepath.Join("testdata", name+".golden")
			if *update {
				if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if diff := cmp.Diff(string(want), got.String()); err != nil || diff != "" {
				t.Errorf("%v (-want +got; -update accepts it):\n%s", err, diff)
			}
		})
	}
}

func awkwardText() *rapid.Generator[string] {
	pieces := []string{"word", " ", "-", "--flag", "\n", "\t", "\r", "\x1b[2J", "\u202e", "漢字", "👩‍💻", "é", strings.Repeat("long", 30)}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 40), func(words []string) string { return strings.Join(words, "") })
}

func seed(t *testing.T) {
	if given := flag.Lookup("rapid.seed").Value; given.String() == "0" {
		if err := given.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhateverHappensItFitsAndStaysText(t *testing.T) {
	seed(t)
	presses := []tea.KeyType{
		tea.KeyTab, tea.KeyShiftTab, tea.KeyUp, tea.KeyDown, tea.KeyPgUp, tea.KeyPgDown,
		tea.KeyEsc, tea.KeyCtrlO, tea.KeyCtrlJ, tea.KeyEnter, tea.KeyBackspace, tea.KeyF1, tea.KeyCtrlS, tea.KeyCtrlG,
		tea.KeyCtrlY, tea.KeyEnd,
	}
	rapid.Check(t, func(r *rapid.T) {
		s := openScreen(t, workingDay(), 80, 24)
		for range 12 {
			switch rapid.IntRange(0, 6).Draw(r, "step") {
			case 6:
				s.write(rapid.SampledFrom([]string{"o", "a", "d"}).Draw(r, "choice"))
			case 5:
				text := awkwardText().Draw(r, "held")
				s.holds(text, api.File{Path: text})
				s.hit(tea.KeyCtrlR)
			case 4:
				s.write("/")
			case 0:
				s.take(tea.WindowSizeMsg{Width: rapid.IntRange(1, 130).Draw(r, "width"), Height: rapid.IntRange(1, 45).Draw(r, "height")})
			case 1:
				s.arrives("claude-api", "sam", "unread", awkwardText().Draw(r, "message"))
			case 2:
				s.take(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(awkwardText().Draw(r, "paste")), Paste: true})
			default:
				s.hit(rapid.SampledFrom(presses).Draw(r, "key"))
			}
			view := s.View()
			rows := strings.Split(view, "\n")
			if len(rows) != s.height && !s.tooSmall() || strings.Contains(view, "\x1b[2J") {
				r.Fatalf("at %dx%d:\n%q", s.width, s.height, view)
			}
			for _, row := range rows {
				if ansi.StringWidth(row) > s.width || printable.Line(ansi.Strip(row)) != ansi.Strip(row) {
					r.Fatalf("at %d columns: %q", s.width, row)
				}
			}
		}
	})
}

func TestWrappingLosesNoCharacter(t *testing.T) {
	seed(t)
	rapid.Check(t, func(r *rapid.T) {
		text := awkwardText().Draw(r, "text")
		width := rapid.IntRange(20, 90).Draw(r, "width")
		var shown string
		for _, row := range screens.Wrap(text, width) {
			shown += ansi.Truncate(row, width, "")
		}
		if want := printable.Line(text); strings.ReplaceAll(shown, " ", "") != strings.ReplaceAll(want, " ", "") {
			r.Fatalf("%q became %q", want, shown)
		}
	})
}

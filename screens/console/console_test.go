package console

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/google/go-cmp/cmp"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
)

func TestAMessageGoesWhereTheScreenSays(t *testing.T) {
	for name, c := range map[string]struct {
		tabs  int
		typed string
		want  []client.Draft
	}{
		"the selected session": {1, "@kim knows", []client.Draft{{To: "claude-api", Text: "@kim knows"}}},
		"the selected channel": {5, "@kim look", []client.Draft{{Channel: "#release", Text: "@kim look"}}},
		"a name":               {0, "@kim why?", []client.Draft{{To: "kim", Text: "why?"}}},
		"a list":               {0, "@kim,@opencode-web hi", []client.Draft{{To: "kim,opencode-web", Text: "hi", Broadcast: true}}},
		"a channel":            {0, "#ops hi", []client.Draft{{Channel: "#ops", Text: "hi"}}},
		"every session": {0, "@all hi", []client.Draft{
			{To: "claude-api,claude-payments-backend-service-2,opencode-web", Text: "hi", Broadcast: true},
		}},
		"nobody is guessed": {0, "hello", nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := openScreen(t, workingDay(), 80, 24)
			s.hit(slices.Repeat([]tea.KeyType{tea.KeyTab}, c.tabs)...)
			s.write(c.typed)
			s.hit(tea.KeyEnter)
			if diff := cmp.Diff(c.want, s.relay.sent); diff != "" {
				t.Error(diff)
			}
			if kept := !s.composer.empty(); kept != (c.want == nil) {
				t.Errorf("the line holds %q", s.composer.Value())
			}
		})
	}
}

func TestTheSelectionStaysWithItsSession(t *testing.T) {
	s := openScreen(t, workingDay(), 80, 24)
	s.hit(tea.KeyTab)
	roster := team()
	roster.Agents = slices.Insert(roster.Agents, 0, api.Agent{Name: "claude-aaa", Kind: "claude", Status: "idle"})
	s.take(api.Event{Roster: roster})
	s.shows("@claude-api ›")

	renamed := team()
	renamed.Agents[0].Name = "reviewer"
	renamed.Agents[0].Aliases = []string{"claude-api"}
	s.take(api.Event{Roster: renamed})
	s.shows("@reviewer ›")

	ended := team()
	ended.Agents = ended.Agents[1:]
	s.take(api.Event{Roster: ended})
	s.shows("@reviewer ›", "× ended")
}

func TestUnsentTextStaysWithItsConversation(t *testing.T) {
	s := openScreen(t, workingDay(), 80, 24)
	s.write("for nobody yet")
	s.hit(tea.KeyTab)
	s.shows("@claude-api › for nobody yet")
	s.hit(tea.KeyTab)
	s.hides("for nobody yet")
	s.hit(tea.KeyShiftTab)
	s.write(" ask @k")
	s.hit(tea.KeyTab)
	s.write("@x")
	s.hit(tea.KeyTab)
	s.shows("@claude-api › for nobody yet ask @kim @x")
}

func TestAQuicklyTypedWordIsNoKey(t *testing.T) {
	s := openScreen(t, workingDay(), 80, 24)
	for _, word := range []string{"@kim ", "enter", "tab", "up", "home", "delete"} {
		s.take(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(word)})
	}
	s.shows("› @kim entertabuphomedelete")
}

func TestTabCompletesAnAddress(t *testing.T) {
	s := openScreen(t, workingDay(), 80, 24)
	s.write("@c")
	s.shows("tab @claude-api @claude-payments")
	s.hit(tea.KeyTab)
	s.write("a")
	s.hit(tea.KeyTab, tea.KeyBackspace)
	s.write(",o")
	s.hit(tea.KeyTab)
	if got := s.composer.Value(); got != "@claude-api,@opencode-web " {
		t.Errorf("got %q", got)
	}
}

func TestPastedLinesAreOneMessage(t *testing.T) {
	s := openScreen(t, workingDay(), 80, 24)
	s.hit(tea.KeyTab)
	lines := "first\n" + strings.Repeat("middle\n", 150) + "last"
	s.take(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(lines), Paste: true})
	s.shows("last")
	s.hit(tea.KeyEnter)
	if len(s.relay.sent) != 1 || s.relay.sent[0].Text != lines {
		t.Errorf("sent %v", s.relay.sent)
	}
	s.write("next")
	s.shows("› next")
}

func TestARefusedMessageComesBackWithTheReason(t *testing.T) {
	s := openScreen(t, workingDay(), 80, 24)
	s.relay.refusal = errors.New("the session @kim has ended")
	s.write("@kim a long thought")
	s.hit(tea.KeyEnter)
	s.shows("› @kim a long thought", "Not sent: the session @kim has ended")

	s.relay.refusal = nil
	s.relay.notices = []string{"It is held."}
	s.hit(tea.KeyEnter)
	s.shows("It is held.")
	s.hides("a long thought")
}

func TestOnlyAPersonWhoLooksMarksAMessageRead(t *testing.T) {
	s := openScreen(t, workingDay(), 80, 24)
	wantRead := func(ids ...uint64) {
		t.Helper()
		if !slices.Equal(s.relay.read, ids) {
			t.Fatalf("marked %v, want %v", s.relay.read, ids)
		}
	}
	s.hit(tea.KeyUp, tea.KeyDown)
	s.shows("1 new for you")
	wantRead()

	s.hit(tea.KeyTab)
	wantRead(2)

	s.arrives("claude-api", "sam", "unread", "while you were away")
	s.arrives("opencode-web", "sam", "unread", "from elsewhere")
	s.take(disconnectedMsg{errors.New("gone")})
	s.take(api.Event{Roster: team()})
	s.shows("while you were away", "2 new for you")
	s.hides("from elsewhere")
	wantRead(2)

	s.write("x")
	wantRead(2, 5)
}

func TestStatesChangeInPlace(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.arrives("sam", "claude-api", "queued", "ping")
	s.shows("queued")
	s.take(api.Event{Changed: map[uint64]api.StateSummary{1: stateFor("ended", "claude-api")}})
	s.shows("ended unread")
}

func TestHistoryThatComesLateUndoesNothing(t *testing.T) {
	s := openScreen(t, workingDay(), 80, 24)
	unwanted := s.open("opencode-web")()
	wanted := s.open("kim")()
	s.arrives("kim", "claude-api", "queued", "meanwhile")
	s.take(api.Event{Changed: map[uint64]api.StateSummary{4: stateFor("replied")}})
	s.take(wanted)
	s.take(unwanted)
	s.shows("changelog", "replied", "meanwhile")
	s.hides("Retry-After")
}

func manyMessages(count int) *fakeRelay {
	relay := &fakeRelay{}
	for i := range count {
		relay.add("kim", "claude-api", "read", fmt.Sprintf("number %d.", i+1))
	}
	return relay
}

func TestReadingFurtherUpIsNotDisturbed(t *testing.T) {
	s := openScreen(t, manyMessages(50), 80, 24)
	s.hit(tea.KeyPgUp, tea.KeyPgUp)
	before := s.transcript.View()
	s.arrives("kim", "claude-api", "read", "the newest")
	if s.transcript.View() != before {
		t.Errorf("it moved:\n%s", s.text())
	}
	s.shows("↓ 1 new")
	s.take(tea.WindowSizeMsg{Width: 50, Height: 14})
	s.shows("number 34.")
	s.hit(tea.KeyEsc)
	s.shows("the newest")
}

func TestItForgetsWhatIsFarUpAndFetchesItAgain(t *testing.T) {
	s := openScreen(t, manyMessages(1), 80, 100)
	all := manyMessages(maxEntries + 150)
	s.relay.log = all.log
	s.take(api.Event{Messages: all.log[1:]})
	if held := len(s.transcript.blocks); held != maxEntries {
		t.Fatalf("it holds %d messages", held)
	}
	s.hit(slices.Repeat([]tea.KeyType{tea.KeyPgUp}, 30)...)
	s.shows("number 1.", "number 2.")
}

func TestALongMessageFolds(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.arrives("kim", "claude-api", "read", "top\n"+strings.Repeat("line\n", 298)+"bottom")
	s.shows("top", "300 lines in all")
	s.hit(tea.KeyCtrlO)
	s.shows("bottom")
}

func TestCtrlCClearsBeforeItQuits(t *testing.T) {
	s := openScreen(t, workingDay(), 80, 24)
	s.write("q?")
	s.shows("› q?")
	s.hit(tea.KeyCtrlC)
	if s.quit || !s.composer.empty() {
		t.Fatal("the first press should only clear")
	}
	s.hit(tea.KeyCtrlC)
	if !s.quit {
		t.Fatal("the second press should quit")
	}
}

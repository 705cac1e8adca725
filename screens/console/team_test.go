package console

import (
	"reflect"
	"slices"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
)

// joinTeam shows a lead whose workers are at a prompt, dead, paused and on another machine.
func (s *screen) joinTeam() {
	*s = *openScreen(s.T, &fakeRelay{}, s.width, s.height)
	s.take(api.Event{Roster: &api.Roster{You: "sam", Agents: []api.Agent{
		{Name: "lead", Kind: "claude", Status: "idle", Rights: api.Judged, Owes: []string{"sam"}, OwesSince: noon.Add(-time.Hour)},
		{Name: "cart", Kind: "claude", Status: "waiting", Pane: "work:@1.%4", WaitingSince: noon.Add(-3 * time.Minute), Owes: []string{"lead"}, OwesSince: noon.Add(-9 * time.Minute)},
		{Name: "docs", Kind: "codex", Status: "ended", NoInbox: true, Owes: []string{"lead"}, OwesSince: noon.Add(-9 * time.Minute)},
		{Name: "web", Kind: "opencode", Status: "idle", Paused: true},
		{Name: "sam", Kind: api.Person, Status: "available"},
		{Name: "pi-gpu@box", Kind: "pi", Status: "busy", Link: "box", FolderThere: "~/train", Rights: api.Free},
	}}})
	s.arrivesAs(api.Message{From: "lead", Text: "Rebase, and run the tests.", Ask: true}, "cart docs")
	s.arrivesAs(api.Message{From: "cart", Text: "Rebased.", Purpose: api.PurposeProgress}, "lead")
	s.arrivesAs(api.Message{From: api.NoticeSender, Text: "@lead and @web were stopped.", Purpose: api.PurposeNotice}, "sam")
}

func (s *screen) arrivesAs(message api.Message, to string) {
	s.relay.add(message.From, to, "unread", message.Text)
	entry := &s.relay.log[len(s.relay.log)-1]
	entry.Ask = message.Ask
	entry.Purpose = message.Purpose
	s.take(api.Event{Messages: []api.LoggedMessage{*entry}})
}

func TestItCallsOnlyForWhatNeedsThePerson(t *testing.T) {
	s := openScreen(t, workingDay(), 80, 24)
	now := noon
	s.now = func() time.Time { return now }
	rings := func(after time.Duration, want string) {
		t.Helper()
		now = now.Add(after)
		if got := s.TakeAlert(); got != want {
			t.Fatalf("rang %q, want %q", got, want)
		}
	}
	s.arrives("claude-api", "opencode-web", "unread", "between sessions")
	s.arrivesAs(api.Message{From: "claude-api", Text: "half way", Purpose: api.PurposeProgress}, "sam")
	rings(0, "")

	s.arrives("claude-api", "sam", "unread", "done\n\a\x1b]2;x\u009c")
	rings(0, `@claude-api: done \a\x1b]2;x\u009c`)

	roster := team()
	roster.Agents[0].Status = "waiting"
	s.take(api.Event{Roster: roster})
	s.arrivesAs(api.Message{From: api.NoticeSender, Text: "a loop", Purpose: api.PurposeNotice}, "")
	rings(0, "")
	rings(minAlertInterval, "@claude-api needs you (and 1 more)")
	s.take(api.Event{Roster: roster})
	rings(minAlertInterval, "")
	if got := s.WindowTitle(); got != "2 need you · 3 new · relay" {
		t.Errorf("the title is %q", got)
	}
}

func TestAnAnswerNamesTheOpenQuestion(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.arrivesAs(api.Message{From: "claude-api", Text: "OK to force-push?", Ask: true}, "sam")
	s.write("@all main moved")
	s.hit(tea.KeyEnter, tea.KeyTab)
	s.shows("Answer #1")
	s.write("no")
	s.hit(tea.KeyEnter)
	s.take(api.Event{Changed: map[uint64]api.StateSummary{1: stateFor("replied", "sam")}})
	s.write("and rebase")
	s.hit(tea.KeyEnter)
	got := s.relay.sent
	want := []client.Draft{{Text: "main moved", Broadcast: true}, {Text: "no", ReplyTo: 1}, {Text: "and rebase"}}
	if !slices.EqualFunc(got, want, func(a, b client.Draft) bool {
		return a.Text == b.Text && a.Broadcast == b.Broadcast && a.ReplyTo == b.ReplyTo
	}) {
		t.Errorf("sent %+v", got)
	}
}

func TestOneKeyPausesAndResumes(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.joinTeam()
	for _, with := range []string{allTraffic, "lead", "web", "pi-gpu@box"} {
		s.open(with)
		s.hit(tea.KeyCtrlS)
	}
	if want := []string{"pause @all", "pause lead", "resume web"}; !slices.Equal(s.relay.pauseCalls, want) {
		t.Errorf("got %q", s.relay.pauseCalls)
	}
	s.shows("only a running session of this machine")
}

func TestOutsideTmuxThePaneKeySaysHowToGetThere(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.joinTeam()
	s.hit(tea.KeyCtrlG)
	s.shows("`tmux attach -t %4` goes to @cart.")
}

func TestASearchNarrowsTheLogAndWhatArrives(t *testing.T) {
	s := openScreen(t, workingDay(), 80, 24)
	s.take(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("/RETRY")})
	s.hit(tea.KeyEnter)
	s.arrives("kim", "sam", "unread", "no match")
	s.arrives("kim", "sam", "unread", "please retry")
	s.shows("/RETRY", "Retry-After", "please retry")
	s.hides("no match")

	s.write("/@sam @claude-a")
	s.hit(tea.KeyTab, tea.KeyEnter)
	s.shows("sam ↔ claude-api", "checkout page", "POST /orders")
	s.hides("Retry-After")

	s.hit(tea.KeyEsc)
	s.shows("no match")
	s.write("//tmp is full")
	s.shows("› /tmp is full")
	if len(s.relay.sent) > 0 {
		t.Errorf("a search was sent: %v", s.relay.sent)
	}
}

func TestARestartedWorkerTakesThePlaceOfTheOneThatDied(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.take(api.Event{Roster: &api.Roster{You: "sam", Agents: []api.Agent{
		{Name: "docs", Kind: "codex", Status: "ended", NoInbox: true, Owes: []string{"lead"}, OwesSince: noon},
		{Name: "docs", Kind: "codex", Status: "busy"},
		{Name: "lead", Kind: "claude", Status: "idle"},
	}}})
	s.hit(tea.KeyTab)
	s.shows("docs  ● busy")
	s.hit(tea.KeyTab)
	s.shows("@lead ›")
}

func TestAddressesByPlace(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.host.WorkDir = t.TempDir()
	roster := team()
	roster.Agents[2].Folder = s.host.WorkDir
	s.take(api.Event{Roster: roster})
	for _, text := range []string{"@repo main moved", " . hello", ".hello"} {
		s.write(text)
		s.hit(tea.KeyEnter)
	}
	want := []client.Draft{{To: "opencode-web", Text: "main moved", Broadcast: true}, {To: ".", Text: "hello"}}
	if !reflect.DeepEqual(s.relay.sent, want) {
		t.Errorf("sent %+v", s.relay.sent)
	}
}

func TestAScriptsMessageShowsItsLabel(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 120, 24)
	entry := s.relay.add("claude-api", "opencode-web", "read", "main moved")
	entry.Label = "ci\x1b[2J"
	s.take(api.Event{Messages: []api.LoggedMessage{entry}})
	s.shows(`claude-api as ci\x1b[2J → opencode-web`)
}

func TestALongMessageShowsAsPartlyRead(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.arrivesAs(api.Message{From: "sam", Text: "the whole log"}, "claude-api")
	firstPage := stateFor("read", "claude-api")
	firstPage.PartlyRead = []string{"claude-api"}
	s.take(api.Event{Changed: map[uint64]api.StateSummary{1: firstPage}})
	s.shows("partly read")
}

func TestDrawingTheSidebarLeavesTheRosterAlone(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 120, 40)
	s.joinTeam()
	s.hit(tea.KeyTab, tea.KeyTab)
	s.shows("owes you")
	s.shows("Owes an answer to @sam")
}

func TestASessionOnAMachineThatYouLeadNeedsYouAndCanBePaused(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.take(api.Event{Roster: &api.Roster{You: "sam", Agents: []api.Agent{
		{Name: "gpu@box", Kind: "pi", Status: "waiting", Link: "box", Supervised: true},
		{Name: "web@kim", Kind: "pi", Status: "waiting", Link: "kim"},
	}}})
	if alert := s.TakeAlert(); alert != "@gpu@box needs you" {
		t.Errorf("it rang for %q", alert)
	}
	for _, with := range []string{"web@kim", "gpu@box"} {
		s.sidebar.selected = with
		s.hit(tea.KeyCtrlS)
	}
	if !slices.Equal(s.relay.pauseCalls, []string{"pause gpu@box"}) {
		t.Errorf("it asked for %q", s.relay.pauseCalls)
	}
}

package console

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/sys/host"
)

var noon = time.Date(2026, time.March, 12, 12, 0, 0, 0, time.Local)

// fakeRelay holds a log, and notes what the console asks of it. Tests hand over its events themselves.
type fakeRelay struct {
	log        []api.LoggedMessage
	sent       []client.Draft
	read       []uint64
	refusal    error
	notices    []string
	pauseCalls []string

	held    map[uint64]api.HeldMessage
	decided []string
}

func (f *fakeRelay) Log(_ context.Context, query client.LogQuery, take func(api.LogPage) error) error {
	picked := slices.DeleteFunc(slices.Clone(f.log), func(entry api.LoggedMessage) bool {
		return !matchesQuery(query, entry) || query.Before != 0 && entry.ID >= query.Before
	})
	cut := max(0, len(picked)-int(query.Limit))
	return take(api.LogPage{Messages: picked[cut:], Earlier: cut > 0})
}

func (f *fakeRelay) Watch(context.Context, client.WatchQuery, func(api.Event) error) error {
	return io.EOF
}

func (f *fakeRelay) Send(_ context.Context, draft client.Draft) (api.Receipt, error) {
	if f.refusal == nil {
		f.sent = append(f.sent, draft)
	}
	return api.Receipt{Notices: f.notices}, f.refusal
}

func (f *fakeRelay) MarkRead(_ context.Context, messages ...api.Message) error {
	for _, message := range messages {
		f.read = append(f.read, message.ID)
		f.log[message.ID-1].StateSummary = stateFor("read", f.log[message.ID-1].To...)
	}
	return nil
}

func (f *fakeRelay) Pause(_ context.Context, name string) ([]string, error) {
	f.pauseCalls = append(f.pauseCalls, "pause "+name)
	return []string{name}, nil
}

func (f *fakeRelay) Resume(_ context.Context, name string) ([]string, error) {
	f.pauseCalls = append(f.pauseCalls, "resume "+name)
	return []string{name}, nil
}

func (f *fakeRelay) Held(_ context.Context, id uint64) (api.HeldMessage, error) {
	message, waits := f.held[id]
	if !waits {
		return message, fmt.Errorf("no message %d waits", id)
	}
	return message, nil
}

func (f *fakeRelay) Approve(_ context.Context, id uint64, always bool) (api.Receipt, error) {
	word := "once"
	if always {
		word = "always"
	}
	return api.Receipt{Notices: f.notices}, f.decide(word, id)
}

func (f *fakeRelay) Decline(_ context.Context, id uint64) (api.HeldMessage, error) {
	return f.held[id], f.decide("decline", id)
}

func (f *fakeRelay) decide(word string, id uint64) error {
	if f.refusal == nil {
		f.decided = append(f.decided, fmt.Sprint(word, " ", id))
		delete(f.held, id)
	}
	return f.refusal
}

// add stores a message to a name, or to a #channel and then the names that it mentions.
func (f *fakeRelay) add(from, to, state, text string) api.LoggedMessage {
	id := len(f.log) + 1
	entry := api.LoggedMessage{Message: api.Message{ID: uint64(id), From: from, Text: text, Sent: noon.Add(time.Duration(id) * time.Second * 20)}}
	entry.To = strings.Fields(to)
	if isChannel(to) {
		entry.Channel = entry.To[0][1:]
		entry.To = entry.To[1:]
	}
	entry.StateSummary = stateFor(state, entry.To...)
	f.log = append(f.log, entry)
	return entry
}

func stateFor(state string, names ...string) api.StateSummary {
	s := api.StateSummary{State: api.State(state), ByRecipient: map[string]api.State{}}
	for _, name := range names {
		s.ByRecipient[name] = s.State
	}
	return s
}

func team() *api.Roster {
	return &api.Roster{You: "sam", Agents: []api.Agent{
		{Name: "claude-api", Kind: "claude", Status: "idle", Folder: "/home/sam/src/api", Branch: "rate-limits", Login: "/home/sam/.claude", Pane: "%3", Rights: api.Confined},
		{
			Name: "claude-payments-backend-service-2", Kind: "claude", Status: "waiting", Unread: 2, Folder: "/home/sam/work/payments-backend-service",
			Login: "/home/sam/.claude-work", Notice: "It holds messages until they are approved in that session.",
		},
		{Name: "opencode-web", Kind: "opencode", Status: "busy", Folder: "/home/sam/src/web", Branch: "main", Rights: api.Free},
		{Name: "kim", Kind: api.Person, Status: "available"},
		{Name: "sam", Kind: api.Person, Status: "available"},
	}}
}

func workingDay() *fakeRelay {
	relay := &fakeRelay{}
	relay.add("sam", "claude-api", "replied", "The checkout page gets 429s since this morning. Is that your change?")
	relay.log[0].Sent = noon.AddDate(0, 0, -1)
	relay.add("claude-api", "sam", "unread", "Yes: POST /orders now allows 10 requests a minute.")
	relay.log[1].ReplyTo = 1
	relay.add("claude-api", "opencode-web", "read", "On a 429:\n\t1. wait for Retry-After\n\t2. send again")
	relay.add("kim", "#release claude-payments-backend-service-2", "held", "@claude-payments-backend-service-2 please update the changelog.")
	return relay
}

// screen is a console that is driven by hand.
type screen struct {
	*Model
	*testing.T
	relay *fakeRelay
	quit  bool
}

func openScreen(t *testing.T, relay *fakeRelay, width, height int) *screen {
	ended, end := context.WithCancel(t.Context())
	end() // so that a command that waits returns at once
	m := newModel(newFeed(ended, relay), host.Host{Env: []string{"HOME=/home/sam"}}, newStyles(io.Discard), allTraffic)
	close(m.feed.stream)
	m.now = func() time.Time { return noon }
	s := &screen{Model: m, T: t, relay: relay}
	s.take(tea.WindowSizeMsg{Width: width, Height: height})
	s.take(api.Event{Roster: team()})
	return s
}

// take hands over a message, and then the results of the commands that follow from it.
func (s *screen) take(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil:
	case tea.QuitMsg:
		s.quit = true
	case tea.BatchMsg:
		for _, cmd := range msg {
			s.take(cmd())
		}
	default:
		if _, cmd := s.Update(msg); cmd != nil {
			s.take(cmd())
		}
	}
}

func (s *screen) hit(keys ...tea.KeyType) {
	for _, key := range keys {
		s.take(tea.KeyMsg{Type: key})
	}
}

func (s *screen) write(text string) {
	for _, r := range text {
		s.take(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
}

func (s *screen) arrives(from, to, state, text string) {
	s.take(api.Event{Messages: []api.LoggedMessage{s.relay.add(from, to, state, text)}})
}

func (s *screen) text() string { return ansi.Strip(s.View()) }

func (s *screen) shows(wants ...string) {
	s.Helper()
	for _, want := range wants {
		if !strings.Contains(s.text(), want) {
			s.Fatalf("no %q in:\n%s", want, s.text())
		}
	}
}

func (s *screen) hides(unwanted string) {
	s.Helper()
	if strings.Contains(s.text(), unwanted) {
		s.Fatalf("%q is in:\n%s", unwanted, s.text())
	}
}

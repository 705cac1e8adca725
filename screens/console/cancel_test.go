package console

import (
	"context"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/api"
)

func (f *fakeRelay) Cancel(_ context.Context, id uint64) (api.Cancellation, error) {
	entry := &f.log[id-1]
	if entry.State == api.Unread {
		entry.StateSummary = stateFor("cancelled", entry.To...)
	}
	return api.Cancellation{ID: id, States: entry.ByRecipient}, nil
}

func TestAKeyCancelsYourLatestMessage(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.hit(tea.KeyCtrlX)
	s.shows("You have no message here to cancel.")
	s.arrives("sam", "claude-api", "unread", "keep this one")
	s.arrives("sam", "opencode-web", "read", "too late")
	s.arrives("sam", "claude-api", "unread", "a mistake")
	s.arrives("kim", "claude-api", "unread", "not yours")
	s.hit(tea.KeyCtrlX)
	s.shows("Withdrew message 3 from @claude-api.")
	s.take(api.Event{Changed: map[uint64]api.StateSummary{3: s.relay.log[2].StateSummary}})
	s.shows("cancelled")
	for range 2 {
		s.hit(tea.KeyCtrlX)
		s.shows("Message 2 was already read by @opencode-web.")
	}
}

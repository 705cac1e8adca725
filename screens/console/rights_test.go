package console

import (
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/messaging"
)

func TestASessionsRightsAreMarkedAndFollowItsMode(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.hit(tea.KeyTab)
	for _, c := range []struct {
		agent        messaging.Agent
		row, details string
	}{
		{messaging.Agent{Rights: messaging.Free}, "○ claude-api free ", "Free: it runs commands unasked"},
		{messaging.Agent{Rights: messaging.Judged}, "○ claude-api auto ", "Auto: a model decides"},
		{messaging.Agent{Rights: messaging.Confined}, "○ claude-api      ", "Confined: it asks first"},
		{messaging.Agent{}, "○ claude-api      ", "Mode unknown"},
	} {
		roster := team()
		roster.Agents[0].Rights = c.agent.Rights
		s.take(messaging.Event{Roster: roster})
		s.shows(c.row, c.details)
	}
	for _, noSession := range []string{everything, "kim", "#release", "long-gone"} {
		s.open(noSession)
		s.take(tick{})
		s.hides("Mode unknown")
	}
}

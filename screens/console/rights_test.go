package console

import (
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/api"
)

func TestASessionsRightsAreMarkedAndFollowItsMode(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.hit(tea.KeyTab)
	for _, c := range []struct {
		agent        api.Agent
		row, details string
	}{
		{api.Agent{Rights: api.Free}, "○ claude-api free ", "Free: it runs commands unasked"},
		{api.Agent{Rights: api.Judged}, "○ claude-api auto ", "Auto: a model decides"},
		{api.Agent{Rights: api.Confined}, "○ claude-api      ", "Confined: it asks first"},
		{api.Agent{}, "○ claude-api      ", "Mode unknown"},
	} {
		roster := team()
		roster.Agents[0].Rights = c.agent.Rights
		s.take(api.Event{Roster: roster})
		s.shows(c.row, c.details)
	}
	for _, noSession := range []string{allTraffic, "kim", "#release", "long-gone"} {
		s.open(noSession)
		s.take(tickMsg{})
		s.hides("Mode unknown")
	}
}

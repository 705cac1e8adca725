package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
)

func TestACrowdedSidebarShowsWhoNeedsYouAndWhoOwes(t *testing.T) {
	for sessions := 7; sessions <= 13; sessions++ {
		for _, owing := range []int{1, 3, sessions - 1} {
			roster := &api.Roster{You: "sam", Agents: []api.Agent{{Name: "kim", Kind: api.Person, Status: "available"}}}
			for i := range sessions {
				session := api.Agent{Name: fmt.Sprint("claude-worker-", i), Kind: "claude", Status: api.StatusBusy}
				if i < owing {
					session.Owes, session.OwesSince = []string{"lead"}, noon.Add(-time.Minute)
				}
				if i == sessions-1 {
					session.Status = api.StatusWaiting
				}
				roster.Agents = append(roster.Agents, session)
			}
			s := openScreen(t, &fakeRelay{}, 80, 24)
			s.take(api.Event{Roster: roster})
			sidebar := strings.Join(s.sidebarRows(s.sidebarWidth(), s.bodyHeight(len(s.footer()))), "\n")
			if strings.Count(sidebar, "owes") != owing || strings.Count(sidebar, "needs you") != 1 {
				t.Errorf("%d sessions, of which %d owe:\n%s", sessions, owing, s.text())
			}
		}
	}
}

func TestABroadcastShowsEachStateOnceTheyDiffer(t *testing.T) {
	s := openScreen(t, &fakeRelay{}, 80, 24)
	s.arrives("sam", "claude-api opencode-web", "unread", "main moved")
	s.hides("claude-api unread")
	summary := stateFor("unread", "claude-api", "opencode-web")
	summary.ByRecipient["opencode-web"] = api.Replied
	s.take(api.Event{Changed: map[uint64]api.StateSummary{1: summary}})
	s.shows("claude-api unread, opencode-web replied")
}

package screens

import (
	"io"
	"testing"

	"agentrelay.invalid/relay/core/api"
)

func TestTheTableOfAgentsLinesUpByWidthOnScreen(t *testing.T) {
	agents := []api.Agent{
		{Name: "alder-api", Kind: "alder", Status: api.StatusBusy, Rights: api.Free, Unread: 2, Folder: testHome + "/世界", Branch: "a\x1b[2J"},
		{Name: "birch", Kind: "birch", Status: api.StatusIdle, Paused: true, Folder: testHome + "/src/web"},
		{Name: "sam", Kind: api.Person, Status: api.StatusAvailable},
	}
	const wide = `NAME       KIND    STATUS        UNREAD  FOLDER     BRANCH
alder-api  alder   busy, free    2       ~/世界     a\x1b[2J
birch      birch   idle, paused  0       ~/src/web  -
sam        person  available     0
`
	const narrow = `NAME       KIND    STATUS        UNREAD
alder-api  alder   busy, free    2
  ~/世界 · branch a\x1b[2J
birch      birch   idle, paused  0
  ~/src/web
sam        person  available     0
`
	for width, want := range map[int]string{0: wide, 60: wide, 59: narrow} {
		if got := NewTheme(io.Discard).AgentsText(author.Host, agents, width); got != want {
			t.Errorf("at width %d, got:\n%swant:\n%s", width, got, want)
		}
	}
}

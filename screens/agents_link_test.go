package screens

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
)

func TestAFarSessionsFolderIsShownWhole(t *testing.T) {
	h := host.Host{Env: []string{"HOME=/home/sam"}}
	agents := []api.Agent{{Name: "pi-api@box", Kind: "pi", Status: api.StatusIdle, Link: "box", FolderThere: "/home/sam/api"}}
	for _, width := range []int{0, 40} {
		if text := NewTheme(new(strings.Builder)).AgentsText(h, agents, width); !strings.Contains(text, "/home/sam/api") {
			t.Errorf("at a width of %d:\n%s", width, text)
		}
	}
}

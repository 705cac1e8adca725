package client

import (
	"slices"
	"testing"

	"agentrelay.invalid/relay/core/api"
)

func TestAllStandsForTheSessionsOfOneMachine(t *testing.T) {
	agents := []api.Agent{
		{Name: "here", Kind: "pi", Folder: "/work"},
		{Name: "api@box", Kind: "pi", Link: "box"},
		{Name: "bob@box", Kind: api.Person, Link: "box"},
		{Name: "gone@box", Kind: "pi", Link: "box", NoInbox: true},
		{Name: "api@web", Kind: "pi", Link: "web"},
	}
	for list, want := range map[string][]string{"@all": {"here"}, "@All@Box": {"api@box"}, "@all@web,@all": {"api@web", "here"}, "@all@nowhere": nil} {
		got, err := RecipientsFrom("/work", list, agents)
		if !slices.Equal(got, want) || (err != nil) != (want == nil) || !api.IsGroup(list) {
			t.Errorf("%s: got %q, %v", list, got, err)
		}
	}
}

package screens

import (
	"io"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
)

func TestTheLogSaysWhoHasReadOnlySomePages(t *testing.T) {
	entry := api.LoggedMessage{To: []string{"api", "web"}}
	entry.State = api.Read
	entry.ByRecipient = map[string]api.State{"api": api.Read, "web": api.Read}
	endsWith := func(want string) {
		t.Helper()
		if got := NewTheme(io.Discard).LogText([]api.LoggedMessage{entry}); !strings.HasSuffix(got, " · "+want+"\n") {
			t.Errorf("got %q, want it to end with %q", got, want)
		}
	}
	endsWith("read")
	entry.PartlyRead = []string{"web"}
	endsWith("@api read, @web partly read")
	entry.PartlyRead = []string{"api", "web"}
	endsWith("partly read")
}

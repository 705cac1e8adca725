package screens

import (
	"io"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/messaging"
)

func TestTheLogSaysWhoHasReadOnlySomePages(t *testing.T) {
	entry := messaging.Entry{To: []string{"api", "web"}}
	entry.State = messaging.Read
	entry.States = map[string]messaging.State{"api": messaging.Read, "web": messaging.Read}
	endsWith := func(want string) {
		t.Helper()
		if got := NewTheme(io.Discard).LogText([]messaging.Entry{entry}); !strings.HasSuffix(got, " · "+want+"\n") {
			t.Errorf("got %q, want it to end with %q", got, want)
		}
	}
	endsWith("read")
	entry.PartlyRead = "web"
	endsWith("@api read, @web partly read")
	entry.PartlyRead = "api web"
	endsWith("partly read")
}

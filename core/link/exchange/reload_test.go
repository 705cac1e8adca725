package exchange_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAConfigThatIsEditedInPlaceApplies(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	newLiar(m, api.AcceptAll)
	path, earlier := link.Path(m.folder, "box"), time.Now().Add(-time.Hour)
	m.awaitLink("up")
	for _, settled := range []string{path, link.Dir(m.folder)} { // the relay reads again whatever has only just changed
		testkit.Must(t, os.Chtimes(settled, earlier, earlier))
	}
	m.links()

	testkit.Must(t, os.WriteFile(path, []byte(strings.Replace(testkit.Read(t, path), `"all"`, `"hold"`, 1)), 0o600))
	if got := m.links().Links[0].Accept; got != api.AcceptHold {
		t.Errorf("the level is %q", got)
	}
}

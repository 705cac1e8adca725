package mail_test

import (
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAPreviewShowsOnlyWhatAReadWouldAndChangesNothing(t *testing.T) {
	withTeam(t, map[string]api.Rights{"low": api.Confined, "high": api.Confined}, func(tm *team) {
		id := tm.send("low", mail.Draft{To: "high", Text: "do it\x1b[2J"})
		low, high := tm.member("low"), tm.member("high")
		m, err := tm.Store.Message(id)
		testkit.Must(t, err)
		to, _ := m.Recipient(high.ID)

		if got, err := tm.office.Preview(high, to.Ref); err != nil || got.Text != "Message from @low:\n│ do it\\x1b[2J" {
			t.Errorf("got %q, %v", got.Text, err)
		}
		_, err = tm.office.Preview(low, to.Ref)
		requireRefusal(t, err, "not_found")

		tm.setMode("high", api.Free)
		_, err = tm.office.Preview(high, to.Ref)
		requireRefusal(t, err, "not_found")
		if d, err := tm.Store.Delivery(high.ID, id); err != nil || !d.Unread || slices.Contains(tm.held(), id) {
			t.Errorf("the previews left %+v, %v", d, err)
		}

		requireRefusal(t, tm.read(high, id), "held")
		tm.setMode("high", api.Confined)
		if got, _ := tm.office.Preview(high, to.Ref); strings.Contains(got.Text, "do it") {
			t.Errorf("a held message shows as %q", got.Text)
		}
	})
}

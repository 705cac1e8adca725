package mail_test

import (
	"slices"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAWindowIsShownItsOwnNewRepliesEscaped(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		tm.send(person, mail.Draft{To: "worker", Ask: true})
		tm.turn("worker", "An earlier turn's.")
		time.Sleep(time.Second)
		since := time.Now()
		id := tm.send("lead", mail.Draft{To: "worker", Ask: true})
		tm.send(person, mail.Draft{To: "worker", Ask: true})
		tm.send(person, mail.Draft{To: "other", Ask: true})
		tm.turn("other", "Another session's.")
		tm.turn("worker", "Closing\x1b[2J", func() { tm.send("worker", mail.Draft{To: "lead", ReplyTo: id, Text: "real"}) })

		got, err := tm.office.RepliesSince(tm.view(), tm.member("worker"), since)
		testkit.Must(t, err)
		want := []mail.ShownReply{{Text: "Reply to @lead:\n│ real"}, {Text: "Sent as an automatic reply to @alice:\n│ Closing\\x1b[2J", Automatic: true}}
		if !slices.Equal(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

package exchange_test

import (
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/problem"
)

// answerInWindow has a session read its next message, and end the turn without replying.
func (a *agent) answerInWindow(closing string) (read string) {
	a.Helper()
	began := time.Now()
	read = a.next()
	a.endTurn(began, closing)
	return read
}

func (a *agent) endTurn(began time.Time, closing string) {
	a.Helper()
	a.report.Finished = []api.FinishedTurn{{Began: began, Ended: time.Now(), Closing: closing}}
	a.become("idle")
}

func TestAClosingTextCrossesOnlyALinkThatAcceptsAll(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, worker := p.laptop.person("alice"), p.box.session("api")
	alice.client.Header.Set(api.HeaderWaits, "1")
	p.laptop.awaitAgent("opencode-api@box", "idle")

	first := alice.send("opencode-api@box", "first")
	contains(t, worker.answerInWindow("It is 42."), "wants an answer")
	if reply := alice.awaitInbox(1)[0]; reply.Text != "It is 42." || !reply.Automatic || reply.ReplyTo != first.ID {
		t.Errorf("the reply is %+v", reply)
	}

	second := alice.send("opencode-api@box", "second")
	began := time.Now()
	worker.next()
	p.box.edit("laptop", func(c *link.Config) { c.Accept = api.AcceptReplies })
	eventually(t, "the level to change", func() bool { return p.box.links().Links[0].Accept == api.AcceptReplies })
	worker.endTurn(began, "For the window only.")
	contains(t, worker.answerInWindow("Still for the window."), "still wants an answer")
	eventually(t, "the wait to fail", func() bool {
		_, err := progress(alice, second.ID)
		return err != nil && problem.From(err).Code == "unanswered"
	})
	if got := textsOf(alice.inbox()); len(got) != 1 {
		t.Errorf("alice has %q", got)
	}
}

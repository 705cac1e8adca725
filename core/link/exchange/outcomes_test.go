package exchange_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

// awaitReply follows a message as `relay send --wait` does, and ends as that would.
func awaitReply(a *agent, id uint64) (api.Message, error) {
	for seen := ""; ; {
		now, err := call[api.StateUpdate](a, fmt.Sprintf("GET /progress?id=%d&seen=%s", id, seen), "")
		if err != nil {
			return api.Message{}, err
		}
		if now.Reply != nil {
			return *now.Reply, nil
		}
		seen = now.Step()
	}
}

// waitInBackground starts awaitReply. The function that it returns requires the reply to have a text.
func waitInBackground(a *agent, id uint64) (gets func(text string)) {
	result := make(chan string, 1)
	go func() {
		reply, err := awaitReply(a, id)
		result <- fmt.Sprint(reply.Text, " ", err)
	}()
	return func(text string) {
		a.Helper()
		eventually(a, "the wait to end", func() bool { return len(result) > 0 })
		if got := <-result; got != text+" <nil>" {
			a.Errorf("the wait ended with %q", got)
		}
	}
}

func (a *agent) sendLater(to, text string) api.Receipt {
	a.Helper()
	const boundary = "boundary"
	client := a.client
	client.Header = client.Header.Clone()
	client.Header.Set("Content-Type", "multipart/form-data; boundary="+boundary)
	body := "--" + boundary + "\r\nContent-Disposition: form-data; name=\"text\"\r\n\r\n" + text + "\r\n--" + boundary + "--\r\n"
	receipt, err := api.Call[api.Receipt](a.Context(), client, "POST", "/upload?later=1&to="+to, strings.NewReader(body))
	testkit.Must(a, err)
	return receipt
}

// successor starts another session in a session's folder.
func (a *agent) successor() *agent {
	a.Helper()
	heir := a.agent(a.name, map[string][]string{api.HeaderSession: {"heir"}})
	heir.report = api.SessionReport{Rights: api.Confined, ID: "heir", Token: "heir", Directory: a.report.Directory}
	heir.become("idle")
	return heir
}

func (a *agent) awaitNotice(wants ...string) {
	a.Helper()
	eventually(a, fmt.Sprintf("a notice with %q", wants), func() bool {
		heard := strings.Join(textsOf(a.inbox()), "\n")
		for _, want := range wants {
			if !strings.Contains(heard, want) {
				return false
			}
		}
		return true
	})
}

func TestAWaitHearsThatTheFarEndGaveUpAfterAReconnect(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, worker := p.laptop.person("alice"), p.box.session("api")
	alice.client.Header.Set(api.HeaderWaits, "1")
	p.laptop.awaitAgent("opencode-api@box", "idle")
	question := alice.send("opencode-api@box", "question")
	worker.answerInWindow("")
	p.laptop.awaitState(question.ID, api.Read)

	plugIn := p.unplug()
	p.box.awaitLink("down")
	contains(t, worker.answerInWindow(""), "still wants an answer")
	plugIn()
	eventually(t, "the wait to fail", func() bool {
		_, err := progress(alice, question.ID)
		return err != nil && problem.From(err).Code == "unanswered"
	})
}

func TestAfterARebuildMessagesWaitForTheirRecipientsName(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice := p.laptop.person("alice")
	p.box.session("api")
	must[any](p.box.owner(), "POST /rename?to=writer&from="+p.box.session("docs").name, "")
	p.laptop.awaitAgent("writer@box", "idle")
	crossed := alice.send("writer@box", "crossed")
	p.box.owner().awaitLogged(1)
	eventually(t, "its receipt", func() bool { return p.laptop.links().Links[0].Waiting == 0 })
	program, err := os.Readlink(p.box.probe)
	testkit.Must(t, err)

	plugIn := p.unplug()
	p.box.stop()
	testkit.Must(t, os.RemoveAll(string(p.box.folder)))
	first, second, forRole := alice.send("opencode-api@box", "first"), alice.send("opencode-api@box", "second"), alice.send("writer@box&ask=1", "for the role")
	gets := waitInBackground(alice, first.ID)
	p.box.setUp(program)
	plugIn()
	p.link()
	eventually(t, "the far end to have seen them", func() bool { return p.laptop.links().Links[0].Waiting == 0 })
	p.laptop.awaitState(second.ID, api.Kept)
	p.laptop.awaitState(crossed.ID, api.Unknown)
	alice.awaitNotice("not known whether @writer@box read the message: that machine no longer has it", "kept for the next session or role of that name")

	session := p.box.session("api")
	contains(t, session.next(), "\nfirst\n")
	session.send("alice@laptop", "done")
	gets("done")
	contains(t, session.next(), "\nsecond\n")
	writer := p.box.session("other")
	p.laptop.awaitAgent("opencode-other@box", "idle")
	must[any](alice, "POST /rename?from=opencode-other@box&to=writer", "")
	contains(t, writer.next(), "for the role")
	p.laptop.awaitState(forRole.ID, api.Read)
}

func TestAWaitGetsTheReplyOfARolesNextHolder(t *testing.T) {
	t.Parallel()
	for _, startsFirst := range []bool{false, true} {
		t.Run(fmt.Sprint("it starts before the message crosses: ", startsFirst), func(t *testing.T) {
			p := newPair(t)
			alice, first := p.laptop.person("alice"), p.box.session("docs")
			must[any](p.box.owner(), "POST /rename?to=writer&from="+first.name, "")
			p.laptop.awaitAgent("writer@box", "idle")
			p.box.awaitAgent("alice@laptop", "available")
			first.become("ended")
			p.laptop.awaitAgent("writer@box", "")
			plugIn := func() { p.box.owner().awaitLogged(1) }
			var heir *agent
			if startsFirst {
				plugIn = p.unplug()
				heir = first.successor()
			}
			gets := waitInBackground(alice, alice.sendLater("writer@box", "write it").ID)
			plugIn()
			if !startsFirst {
				heir = first.successor()
			}
			contains(t, heir.next(), "write it")
			heir.send("alice@laptop", "written")
			gets("written")
		})
	}
}

func (a *agent) awaitLogged(count int) {
	a.Helper()
	eventually(a, "the log to fill", func() bool { return len(must[api.LogPage](a, "GET /log", "").Messages) >= count })
}

func TestAnUnlinkTellsEachSenderWhatIsKnown(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	alice, lead := m.person("alice"), m.session("lead")
	s := newServer(t)
	f := openFarSide(m, newFarSide(m, s.invite(m, "box", api.AcceptReplies, time.Now())))
	m.awaitAgent("mallory@box", "idle")
	declined := lead.send("mallory@box", "declined")
	testkit.Must(t, f.conn.SendStateReports([]transport.StateReport{{Ref: f.message("declined").Ref, State: api.Declined}}))
	m.awaitState(declined.ID, api.Declined)
	lost := alice.send("mallory@box", "its receipt is lost")
	f.message("its receipt is lost")
	s.stop()
	m.awaitLink("down")
	m.stop() // by which time the connection has certainly ended
	never := alice.send("mallory@box", "never offered")

	must[any](alice, "POST /links/unlink?name=box", "")
	m.awaitState(lost.ID, api.Unknown)
	m.awaitState(never.ID, api.Refused)
	alice.awaitNotice(fmt.Sprintf("Message %d: it is not known whether @mallory@box read", lost.ID),
		fmt.Sprintf("Message %d: the message did not reach @mallory@box: the link has been removed", never.ID))
	lead.become("idle")
	lead.awaitNotice("a person on box declined")
}

func TestTheAgentsThatACardHasNoRoomForHaveNotEnded(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice := p.laptop.person("alice")
	for i := range 200 {
		p.box.person(fmt.Sprint("p", i))
	}
	last := p.box.session("last")
	p.box.awaitAgent("alice@laptop", "available")
	eventually(t, "the list to be known as cut", func() bool {
		_, err := call[any](alice, "POST /send?to=opencode-last@box", "early")
		return strings.Contains(fmt.Sprint(err), "more agents than a link lists")
	})
	last.send("alice@laptop", "hello")
	p.laptop.awaitAgent("opencode-last@box", "unknown")
	gets := waitInBackground(alice, alice.send("opencode-last@box", "question").ID)
	last.next()
	last.send("alice@laptop", "answer")
	gets("answer")
	last.become("ended")
	p.laptop.awaitAgent("opencode-last@box", "")
}

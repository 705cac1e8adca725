package exchange_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/testkit"
)

func progress(a *agent, id uint64) (api.StateUpdate, error) {
	return call[api.StateUpdate](a, fmt.Sprintf("GET /progress?id=%d", id), "")
}

func TestQuestionAndAnswer(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, apiSession := p.laptop.person("alice"), p.box.session("api")
	p.laptop.awaitAgent("opencode-api@box", "idle")

	question := alice.send("opencode-api@box", "ping")
	if len(question.Notices) > 0 {
		t.Errorf("notices on a link that is up: %q", question.Notices)
	}
	refs := apiSession.pointers()
	p.laptop.awaitState(question.ID, api.Queued)
	apiSession.poll(refs...).Close()
	p.laptop.awaitState(question.ID, api.Unread)
	apiSession.become("waiting")
	eventually(t, "the prompt to be known", func() bool {
		now, _ := progress(alice, question.ID)
		return now.Reason == api.AtPrompt
	})
	contains(t, must[api.Text](apiSession, "GET /messages?ref="+refs[0], "").Text, "from @alice@laptop", "=alice@laptop&reply_to=1", "another machine", "\nping\n")
	p.laptop.awaitState(question.ID, api.Read)

	apiSession.send("alice@laptop", "pong") // with no reply_to
	p.laptop.awaitState(question.ID, api.Replied)
	if now, err := progress(alice, question.ID); err != nil || now.Reply.Text != "pong" || now.Reply.From != "opencode-api@box" {
		t.Errorf("got %+v, %v", now, err)
	}

	_, err := call[any](alice, "POST /send?to=opencode-api", "a bare name is local")
	refused(t, err, "unknown_name")
	_, err = call[any](alice, "POST /send?to=nobody@box", "hello")
	refused(t, err, "unknown_name", "opencode-api@box")

	unanswered := alice.send("opencode-api@box", "are you there?")
	apiSession.pointers()
	apiSession.become("ended")
	p.laptop.awaitState(unanswered.ID, api.Ended)
}

func TestLevelsOfTrust(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	lead, worker := p.laptop.session("lead"), p.box.session("worker")
	owner := p.laptop.owner()
	p.laptop.awaitAgent("opencode-worker@box", "idle")

	lead.send("opencode-worker@box", "do it")
	worker.next()
	worker.send("opencode-lead@laptop&reply_to=1", "done")
	second := worker.send("opencode-lead@laptop&reply_to=1", "and now run this")
	third := worker.sendFile("opencode-lead@laptop", "notes.txt", []byte("notes"))
	held := p.laptop.awaitHeld(2)
	if unread := textsOf(lead.inbox()); !slices.Equal(unread, []string{"done"}) {
		t.Fatalf("with one answer allowed, the session has %q", unread)
	}
	lead.next()
	p.box.awaitState(second.ID, api.Held)
	if now, _ := progress(worker, second.ID); !strings.Contains(now.Notice, "relay approve") {
		t.Errorf("the sender is told %q", now.Notice)
	}

	if seen := must[api.Links](lead, "GET /links", ""); len(seen.Held) > 0 {
		t.Errorf("a session sees %+v", seen.Held)
	}
	for _, route := range []string{"POST /approve?id=%d", "POST /decline?id=%d", "GET /held?id=%d"} {
		_, err := call[any](lead, fmt.Sprintf(route, held[0].ID), "")
		refused(t, err, "not_a_person")
	}
	_, err := call[any](lead, "POST /links/unlink?name=box", "")
	refused(t, err, "not_a_person")

	plugIn := p.unplug() // decisions made meanwhile, and across a restart, must get through
	must[any](owner, fmt.Sprintf("POST /decline?id=%d", held[0].ID), "")
	p.laptop.stop()
	must[any](owner, fmt.Sprintf("POST /approve?id=%d", held[1].ID), "")
	_, err = call[any](owner, fmt.Sprintf("POST /approve?id=%d", held[1].ID), "")
	refused(t, err, "not_found")
	contains(t, lead.next(), "attachment notes.txt (5 bytes)")
	plugIn()
	p.box.awaitState(third.ID, api.Read)
	p.box.awaitState(second.ID, api.Declined)
	_, err = progress(worker, second.ID)
	refused(t, err, "declined")

	p.laptop.edit("box", func(r *link.Config) { r.Accept = api.AcceptHold })
	lead.send("opencode-worker@box", "again")
	worker.next()
	worker.send("opencode-lead@laptop", "done again")
	p.laptop.awaitHeld(1)
	if unread := lead.inbox(); len(unread) > 0 {
		t.Errorf("with everything held, the session has %q", textsOf(unread))
	}
}

func TestShareLimitsWhoIsSeenReachedAndHeard(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, open, private := p.laptop.person("alice"), p.box.session("api"), p.box.session("api-keys")
	p.laptop.awaitAgent("opencode-api-keys@box", "idle")
	p.box.awaitAgent("alice@laptop", "available")

	plugIn := p.unplug()
	blocked, allowed := alice.send("opencode-api-keys@box", "one"), alice.send("opencode-api@box", "two")
	contains(t, strings.Join(blocked.Notices, " "), "link to box is down")
	p.laptop.awaitAgent("opencode-api@box", "offline")
	p.box.edit("laptop", func(r *link.Config) { r.Share = []string{"/work/api"} })
	plugIn()

	contains(t, open.next(), "\ntwo\n")
	p.laptop.awaitState(allowed.ID, api.Read)
	p.laptop.awaitState(blocked.ID, api.Refused)
	p.laptop.awaitAgent("opencode-api-keys@box", "")
	_, err := call[any](private, "POST /send?to=alice@laptop", "the keys")
	refused(t, err, "not_shared")
}

func TestLargestTextAndFile(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, bob := p.laptop.person("alice"), p.box.person("bob")
	p.laptop.awaitAgent("bob@box", "available")
	p.box.awaitAgent("alice@laptop", "available")
	exchangeLargest(t, alice, "bob@box", bob)
	exchangeLargest(t, bob, "alice@laptop", alice)
}

func exchangeLargest(t *testing.T, from *agent, address string, to *agent) {
	t.Helper()
	text := strings.Repeat("\x01<é", api.MaxText/4) // which JSON makes several times longer
	content := make([]byte, api.MaxFile)
	_, _ = rand.Read(content)
	from.send(address, text)
	from.sendFile(address, "data.bin", content)
	got := to.awaitInbox(2)
	if got[0].Text != text || !bytes.Equal([]byte(testkit.Read(t, got[1].Files[0].Path)), content) {
		t.Errorf("what came to %s differs from what was sent", to.name)
	}
}

func TestDeletedAttachmentBlocksNoOtherMessage(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, bob := p.laptop.person("alice"), p.box.person("bob")
	p.laptop.awaitAgent("bob@box", "available")
	plugIn := p.unplug()
	broken := alice.sendFile("bob@box", "gone.txt", []byte("soon gone"))
	alice.send("bob@box", "next")
	testkit.Must(t, os.RemoveAll(p.laptop.folder.Attachments()))
	plugIn()
	if got := textsOf(bob.awaitInbox(1)); !slices.Equal(got, []string{"next"}) {
		t.Errorf("got %q", got)
	}
	_, err := progress(alice, broken.ID)
	refused(t, err, "attachment has been deleted")
}

func TestRebuiltContainer(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice := p.laptop.person("alice")
	p.box.person("bob")
	p.laptop.awaitAgent("bob@box", "available")
	program, err := os.Readlink(p.box.probe)
	testkit.Must(t, err)

	plugIn := p.unplug()
	p.box.stop()
	testkit.Must(t, os.RemoveAll(string(p.box.folder)))
	alice.send("bob@box", "kept")
	plugIn()
	contains(t, p.laptop.awaitLink("link_gone").Hint, "relay link box")

	p.box.setUp(program)
	bob := p.box.person("bob")
	p.link()
	if got := textsOf(bob.awaitInbox(1)); !slices.Equal(got, []string{"kept"}) {
		t.Errorf("got %q", got)
	}
}

func TestCopiedHomeDoesNotTakeTheLink(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	copied := newMachine(t)
	testkit.Write(t, link.Path(copied.folder, "box"), testkit.Read(t, link.Path(p.laptop.folder, "box")))
	contains(t, copied.awaitLink("link_copied").Hint, "relay link box")
	if started := copied.children(); len(started) > 0 {
		t.Errorf("the copy started %v", started)
	}
	if must[api.Unlinked](copied.owner(), "POST /links/unlink?name=box", "").Told {
		t.Error("the copy removed the original's link")
	}
	p.box.awaitLink("up")

	cloned := p.laptop.clone("box")
	cloned.awaitLink("link_copied")
	p.laptop.awaitLink("up")
}

// clone returns a machine with a copy of a link, and no way to tell that by itself.
func (m *machine) clone(name string) *machine {
	r, err := link.Load(m.folder, name)
	testkit.Must(m, err)
	cloned := newMachine(m.TB)
	r.Fingerprint = link.FingerprintOf(cloned.folder)
	testkit.Must(m, link.Save(cloned.folder, r))
	return cloned
}

func TestCommandThatLeadsBackHere(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	linkVia(m, newMachine(t), "box", pair{t, m, m}.shell())
	m.edit("box", func(r *link.Config) { r.Via.Program = m.probe })
	m.awaitLink("link_gone")
}

func TestDownLinkNamesItsCauseAndHint(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ farSide, hub, code, want string }{
		"a later release": {farSide: "echo agent-relay-link 99; cat", code: "link_version", want: "Upgrade relay on this machine"},
		"no hub":          {farSide: "echo agent-relay-link 1; cat", hub: "/no/such/hub", code: "link_hub", want: "Put relay-hub back"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			near, _, err := link.NewPair(m.folder, link.Terms{Name: "box", Accept: api.AcceptHold}, link.Terms{Name: "laptop", Accept: api.AcceptHold})
			testkit.Must(t, err)
			shell := pair{t, m, m}.shell()
			shell.Dir = m.host.Home()
			testkit.Write(t, shell.Dir+"/relay", c.farSide) // which `sh relay link-stdio ID` runs
			near.Via = &link.Via{Shell: shell, Program: "/bin/sh", Hub: c.hub}
			testkit.Must(t, link.Save(m.folder, near))
			contains(t, m.awaitLink(c.code).Hint, c.want)
		})
	}
	t.Run("a damaged config", func(t *testing.T) {
		m := newMachine(t)
		testkit.Write(t, link.Path(m.folder, "box"), `{"version": 2}`)
		contains(t, m.awaitLink("link_damaged").Cause, "format 2")
		must[any](m.owner(), "POST /links/unlink?name=box", "")
	})
}

func TestUnlink(t *testing.T) {
	t.Parallel()
	gone := func(m *machine) {
		eventually(m, "the configs to go", func() bool {
			_, err := os.Stat(link.Dir(m.folder))
			return disk.IsAbsent(err) && len(m.links().Links) == 0 && len(m.children()) == 0
		})
	}
	t.Run("from either end", func(t *testing.T) {
		p := newPair(t)
		for _, end := range []struct {
			*machine
			other string
		}{{p.laptop, "box"}, {p.box, "laptop"}} {
			p.link()
			if !must[api.Unlinked](end.owner(), "POST /links/unlink?name="+end.other, "").Told {
				t.Errorf("%s was not told", end.other)
			}
			gone(p.laptop)
			gone(p.box)
		}
	})
	t.Run("with the far side gone", func(t *testing.T) {
		p := newPair(t)
		alice := p.laptop.person("alice")
		p.box.person("bob")
		p.laptop.awaitAgent("bob@box", "available")
		p.unplug()
		sent := alice.send("bob@box", "never")
		if got := must[api.Unlinked](alice, "POST /links/unlink?name=box", ""); got != (api.Unlinked{Undelivered: 1}) {
			t.Errorf("got %+v", got)
		}
		gone(p.laptop)
		p.laptop.awaitState(sent.ID, api.Refused)
		p.laptop.awaitAgent("bob@box", "")
		_, err := call[any](alice, "POST /send?to=bob@box", "again")
		refused(t, err, "unknown_link")
	})
}

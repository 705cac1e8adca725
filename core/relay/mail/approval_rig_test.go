package mail_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

const person = "alice"

// team is a relay's parts on the test's clock, with a person and sessions that have roles.
type team struct {
	*relaytest.Rig
	t       *testing.T
	gate    mail.Gate
	office  *mail.Office
	tracker *mail.Tracker
	starts  int
}

// withTeam starts a session for each role, in a folder of that name.
func withTeam(t *testing.T, roles map[string]api.Rights, test func(*team)) {
	synctest.Test(t, func(t *testing.T) {
		tm := &team{Rig: relaytest.New(t), t: t}
		tm.Host.Env = []string{"USER=" + person}
		tm.restartRelay()
		for role, rights := range roles {
			tm.start(role, rights)
			tm.view()
			_, err := tm.Roster.Rename("fake-"+role, role)
			testkit.Must(t, err)
		}
		test(tm)
	})
}

func (tm *team) restartRelay() {
	var err error
	tm.Roster, err = roster.Load(tm.Config)
	testkit.Must(tm.t, err)
	tm.gate = mail.Gate{Store: tm.Store, Roster: tm.Roster}
	tm.tracker = &mail.Tracker{Store: tm.Store, Roster: tm.Roster, Gate: tm.gate, Log: tm.Log}
	tm.office = &mail.Office{Store: tm.Store, Roster: tm.Roster, Gate: tm.gate, Outcomes: tm.tracker}
}

func (tm *team) start(role string, rights api.Rights) {
	tm.starts++
	process, _ := proc.Find(os.Getpid())
	id := fmt.Sprint(role, tm.starts)
	tm.Fake.Others = append(tm.Fake.Others, tool.Session{ID: id, Token: id, Process: process, Folder: "/" + role, Status: api.StatusIdle, Rights: rights, Inbox: tm.Fake})
}

func (tm *team) end(role string) {
	tm.Fake.Others = slices.DeleteFunc(tm.Fake.Others, func(s tool.Session) bool { return s.Folder == "/"+role })
	tm.view()
}

// setMode changes a session's mode, and leaves the relay to notice.
func (tm *team) setMode(role string, rights api.Rights) {
	at := slices.IndexFunc(tm.Fake.Others, func(s tool.Session) bool { return s.Folder == "/"+role })
	tm.Fake.Others[at].Rights = rights
	time.Sleep(time.Millisecond)
}

func (tm *team) view() roster.View {
	time.Sleep(time.Millisecond) // or the last scan would count as a new one
	v, err := tm.Roster.LookAfresh()
	testkit.Must(tm.t, err)
	return v
}

func (tm *team) member(name string) roster.Agent {
	if name == person {
		m, err := tm.Roster.Visit(roster.Agent{Agent: store.Agent{Identity: store.Identity{Name: person}}})
		testkit.Must(tm.t, err)
		return m
	}
	m, _ := tm.view().Named(name)
	return m
}

func (tm *team) submit(from string, draft mail.Draft) (api.Receipt, error) {
	time.Sleep(3 * time.Second) // within the limit on sends
	if draft.Text == "" {
		draft.Text = "text"
	}
	return tm.office.Submit(tm.member(from), draft)
}

func (tm *team) send(from string, draft mail.Draft) uint64 {
	tm.t.Helper()
	receipt, err := tm.submit(from, draft)
	testkit.Must(tm.t, err)
	return receipt.ID
}

// read does what a session does with a message's ref, with the view from before any change of mode.
func (tm *team) read(reader roster.Agent, id uint64) error {
	m, err := tm.Store.Message(id)
	testkit.Must(tm.t, err)
	to, _ := m.Recipient(reader.ID)
	v, err := tm.Roster.Look()
	testkit.Must(tm.t, err)
	_, err = tm.office.Read(v, reader, to.Ref)
	return err
}

// passes sends a message, which its recipient must be able to read.
func (tm *team) passes(from string, draft mail.Draft) uint64 {
	tm.t.Helper()
	id := tm.send(from, draft)
	if err := tm.read(tm.member(draft.To), id); err != nil {
		tm.t.Fatalf("%s cannot read %+v: %v", draft.To, draft, err)
	}
	return id
}

// isHeld sends a message, which must be held at once.
func (tm *team) isHeld(from string, draft mail.Draft) uint64 {
	tm.t.Helper()
	receipt, err := tm.submit(from, draft)
	testkit.Must(tm.t, err)
	if !slices.Contains(tm.held(), receipt.ID) || !strings.Contains(strings.Join(receipt.Notices, ""), fmt.Sprint("relay approve ", receipt.ID)) {
		tm.t.Fatalf("%+v from %s is not held: %+v", draft, from, receipt)
	}
	return receipt.ID
}

func (tm *team) held() (ids []uint64) {
	list, err := tm.Store.Approvals()
	testkit.Must(tm.t, err)
	for _, held := range list.Held {
		ids = append(ids, held.ID)
	}
	return ids
}

func (tm *team) pointers(role string) string {
	text, err := (&mail.Deliverer{Store: tm.Store, Roster: tm.Roster, Gate: tm.gate, Log: tm.Log}).Collect(tm.view(), tm.member(role))
	testkit.Must(tm.t, err)
	return text
}

func (tm *team) log(reader string) []api.LoggedMessage {
	page, err := (&mail.History{Store: tm.Store, Roster: tm.Roster, Gate: tm.gate, Outcomes: tm.tracker}).Page(tm.view(), tm.member(reader), mail.LogQuery{})
	testkit.Must(tm.t, err)
	return page.Messages
}

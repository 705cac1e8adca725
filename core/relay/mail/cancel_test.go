package mail_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

var freeTeam = map[string]api.Rights{"ann": api.Free, "bob": api.Free}

func (tm *team) cancel(who string, id uint64) api.Cancellation {
	tm.t.Helper()
	result, err := tm.office.Cancel(tm.t.Context(), tm.view(), tm.member(who), id)
	testkit.Must(tm.t, err)
	return result
}

func (tm *team) owes(role string) []string {
	agents, err := tm.tracker.Agents(tm.view())
	testkit.Must(tm.t, err)
	rows := slices.DeleteFunc(agents, func(agent api.Agent) bool { return agent.Name != role })
	if len(rows) > 1 {
		tm.t.Errorf("%s has %d rows", role, len(rows))
	}
	if len(rows) == 0 {
		return nil
	}
	return rows[0].Owes
}

func (tm *team) inbox(reader roster.Agent) []api.Message {
	page, err := tm.office.Inbox(tm.view(), reader, 0)
	testkit.Must(tm.t, err)
	return page.Messages
}

func TestACancelledMessageIsNotHandedToASessionThatIsResumed(t *testing.T) {
	withTeam(t, freeTeam, func(tm *team) {
		_, err := tm.Roster.SetPaused("ann", "", true)
		testkit.Must(t, err)
		id := tm.send(person, mail.Draft{To: "ann", Text: "drop the database", Ask: true})
		if result := tm.cancel(person, id); !result.InTime() || !result.Closed || result.States["ann"] != api.Cancelled {
			t.Fatalf("%+v", result)
		}
		_, err = tm.Roster.SetPaused("ann", "", false)
		testkit.Must(t, err)
		if pointers, err := tm.pointers("ann"), tm.read(tm.member("ann"), id); pointers != "" || problem.From(err).Code != "message_cancelled" {
			t.Errorf("it was handed %q, and its read gave %v", pointers, err)
		}
		if owes, log := tm.owes("ann"), tm.log("ann"); len(owes) > 0 || len(log) > 0 {
			t.Errorf("it owes %v, and its log has %+v", owes, log)
		}
		if again := tm.cancel(person, id); !again.InTime() || again.Closed {
			t.Errorf("a second cancel gives %+v", again)
		}
	})
}

func TestCancellingAQuestionThatWasReadClosesIt(t *testing.T) {
	withTeam(t, freeTeam, func(tm *team) {
		id := tm.passes("ann", mail.Draft{To: "bob", Ask: true})
		result := tm.cancel("ann", id)
		owed, err := tm.Store.Owed()
		if result.InTime() || !result.Closed || result.States["bob"] != api.Read || len(tm.owes("bob"))+len(owed) > 0 || err != nil {
			t.Errorf("%+v, with %+v still owed: %v", result, owed, err)
		}
		if pointers := tm.pointers("ann"); pointers != "" {
			t.Errorf("the session was told of its own cancel: %s", pointers)
		}
	})
}

func TestASessionHearsThatAPersonCancelledItsQuestion(t *testing.T) {
	withTeam(t, freeTeam, func(tm *team) {
		id := tm.send("ann", mail.Draft{To: "bob", Ask: true})
		tm.cancel(person, id)
		if told := tm.inbox(tm.member("ann")); len(told) != 1 || !strings.Contains(told[0].Text, fmt.Sprintf("message %d: your user cancelled it", id)) {
			t.Errorf("%+v", told)
		}
	})
}

func TestASessionCancelsOnlyItsOwnMessages(t *testing.T) {
	withTeam(t, freeTeam, func(tm *team) {
		id := tm.send(person, mail.Draft{To: "bob", Ask: true})
		for _, attempt := range []struct {
			who string
			id  uint64
		}{{"ann", id}, {"bob", id}, {"ann", 99}, {person, 99}} {
			if _, err := tm.office.Cancel(tm.t.Context(), tm.view(), tm.member(attempt.who), attempt.id); problem.From(err).Code != "not_found" {
				t.Errorf("%+v: %v", attempt, err)
			}
		}
		if err := tm.read(tm.member("bob"), id); err != nil || len(tm.owes("bob")) != 1 {
			t.Errorf("bob owes %v: %v", tm.owes("bob"), err)
		}
	})
}

func TestAWithdrawnAnswerLeavesItsQuestionOpen(t *testing.T) {
	withTeam(t, freeTeam, func(tm *team) {
		question := tm.passes("ann", mail.Draft{To: "bob", Ask: true})
		for _, replyTo := range []uint64{question, 0} {
			tm.cancel("bob", tm.send("bob", mail.Draft{To: "ann", ReplyTo: replyTo}))
			if state := tm.log(person)[0].State; state != api.Read || len(tm.owes("bob")) != 1 {
				t.Errorf("the question is %s, and bob owes %v", state, tm.owes("bob"))
			}
		}
	})
}

func TestCancellingEndsAHoldAndATask(t *testing.T) {
	withTeam(t, map[string]api.Rights{"ann": api.Confined, "bob": api.Free}, func(tm *team) {
		task := tm.passes(person, mail.Draft{To: "ann", Text: "ask @bob"})
		tm.cancel(person, task)
		held := tm.isHeld("ann", mail.Draft{To: "bob"})
		if result := tm.cancel("ann", held); !result.InTime() || len(tm.held()) > 0 {
			t.Errorf("%+v, with %v held", result, tm.held())
		}
	})
}

func TestWhatASessionSawInItsLogOrInAChannelIsNotCalledWithdrawn(t *testing.T) {
	withTeam(t, freeTeam, func(tm *team) {
		direct := tm.send(person, mail.Draft{To: "ann"})
		post := tm.send(person, mail.Draft{Channel: "news", Text: "look, @bob"})
		posts, err := tm.office.Posts(tm.member("bob"), "news", 0, 0)
		if log := tm.log("ann"); len(log) != 1 || log[0].State != api.Queued || len(posts.Messages) != 1 || err != nil {
			t.Fatalf("the log has %+v, and the channel %+v: %v", log, posts, err)
		}
		for id, name := range map[uint64]string{direct: "ann", post: "bob"} {
			if result := tm.cancel(person, id); result.States[name] != api.Read {
				t.Errorf("%+v", result)
			}
		}
	})
}

func TestCancellingEndsTheHoldOfAMessageThatWasSeenBeforeIt(t *testing.T) {
	withTeam(t, map[string]api.Rights{"ann": api.Confined, "bob": api.Confined}, func(tm *team) {
		id := tm.send("ann", mail.Draft{To: "bob"})
		tm.inbox(tm.member("bob"))
		tm.setMode("bob", api.Free)
		if err := tm.read(tm.member("bob"), id); problem.From(err).Code != "held" {
			t.Fatal(err)
		}
		if result := tm.cancel("ann", id); result.States["bob"] != api.Read || len(result.Unconfirmed)+len(tm.held()) > 0 {
			t.Errorf("%+v, with %v held", result, tm.held())
		}
	})
}

func TestADeadWorkerHasOneRowUntilItsQuestionsAreClosed(t *testing.T) {
	withTeam(t, freeTeam, func(tm *team) {
		first := tm.passes(person, mail.Draft{To: "bob", Ask: true})
		tm.end("bob")
		tm.start("bob", api.Free)
		if owes := tm.owes("bob"); len(owes) > 0 {
			t.Errorf("the new holder owes %v", owes)
		}
		second := tm.passes("ann", mail.Draft{To: "bob", Ask: true})
		tm.end("bob")
		if owes := tm.owes("bob"); !slices.Equal(owes, []string{person, "ann"}) {
			t.Errorf("the ended holders owe %v", owes)
		}
		tm.cancel(person, first)
		tm.cancel("ann", second)
		agents, err := tm.tracker.Agents(tm.view())
		if err != nil || slices.ContainsFunc(agents, func(agent api.Agent) bool { return agent.Name == "bob" }) {
			t.Errorf("%+v: %v", agents, err)
		}
	})
}

func TestAReplyToALabelIsInTheUsersInboxAndStaysInItsOwn(t *testing.T) {
	withTeam(t, freeTeam, func(tm *team) {
		ci, err := tm.Roster.Visit(roster.Agent{Agent: store.Agent{Identity: store.Identity{Name: "ci"}}})
		testkit.Must(t, err)
		user := tm.member(person)
		tm.send(person, mail.Draft{To: "ci"})
		id := tm.send("ann", mail.Draft{To: "ci"})
		if got := tm.inbox(user); len(got) != 1 || got[0].ID != id || got[0].For != "ci" {
			t.Fatalf("the user's inbox has %+v", got)
		}
		testkit.Must(t, tm.office.MarkRead(tm.view(), user, []uint64{id}))
		if mine, its := tm.inbox(user), tm.inbox(ci); len(mine) != 0 || len(its) != 2 || its[1].For != "" {
			t.Errorf("the user's inbox has %+v, and the label's %+v", mine, its)
		}
	})
}

// fate is what the test has seen of one message to one recipient.
type fate struct {
	id              uint64
	to              string
	read, withdrawn bool
}

// Each read and cancel runs beside another, and a read takes any of the ways by which a text can reach
// its recipient.
func TestAMessageIsNeverBothReadAndWithdrawn(t *testing.T) {
	var reads, withdrawals int
	for seed := range uint64(8) {
		withTeam(t, map[string]api.Rights{"ann": api.Confined, "bob": api.Free}, func(tm *team) {
			random := rand.New(rand.NewPCG(seed, 1))
			tm.Fake.Output.Bytes, tm.Fake.Output.MayBeDamaged = 10_000, seed%2 == 1
			names := []string{"ann", "bob", tm.member(person).Name}
			var all []*fate
			for range 100 {
				switch n := random.IntN(10); {
				case n < 4 || len(all) == 0:
					draft := mail.Draft{To: names[random.IntN(3)], Text: fmt.Sprint("text ", len(all), "."), FYI: n == 0, Ask: n == 1}
					all = append(all, &fate{id: tm.send(names[random.IntN(3)], draft), to: draft.To})
				case n < 9:
					tm.race(all, all[max(0, len(all)-1-random.IntN(4))], random.IntN(4), random.IntN(3))
				default:
					tm.restartStore()
				}
			}
			for _, f := range all {
				tm.race(all, f, 1+random.IntN(2), 0)
				if f.read && f.withdrawn {
					t.Errorf("seed %d: %+v", seed, f)
				}
				if f.read {
					reads++
				} else if f.withdrawn {
					withdrawals++
				}
			}
		})
	}
	if reads < 50 || withdrawals < 50 {
		t.Errorf("only %d were read, and %d withdrawn", reads, withdrawals)
	}
}

// race reads a message in one of three ways, or not at all, and at the same time may cancel it.
func (tm *team) race(all []*fate, f *fate, way, cancels int) {
	v, reader, user := tm.view(), tm.member(f.to), tm.member(person)
	m, err := tm.Store.Message(f.id)
	testkit.Must(tm.t, err)
	var seen string
	var both sync.WaitGroup
	both.Go(func() {
		switch {
		case way == 1 && reader.IsSession():
			text, _ := tm.office.Read(v, reader, m.To[0].Ref) // it may be held or withdrawn
			seen = text.Text
		case way == 3 && reader.IsSession() && m.From.ID != reader.ID:
			history := &mail.History{Store: tm.Store, Roster: tm.Roster, Gate: tm.gate, Outcomes: tm.tracker}
			page, _ := history.Page(v, reader, mail.LogQuery{After: f.id - 1, Before: f.id + 1})
			seen = fmt.Sprint(page.Messages)
		case way > 0:
			inbox, _ := tm.office.Inbox(v, reader, f.id-1)
			seen = fmt.Sprint(inbox.Messages)
		}
	})
	both.Go(func() {
		if cancels > 0 {
			result, err := tm.office.Cancel(tm.t.Context(), v, user, f.id)
			f.withdrawn = f.withdrawn || result.InTime()
			if err != nil {
				tm.t.Error(err)
			}
		}
	})
	both.Wait()
	for i, other := range all {
		other.read = other.read || strings.Contains(seen, fmt.Sprint("text ", i, "."))
	}
}

// restartStore is restartRelay with the store closed and opened again.
func (tm *team) restartStore() {
	testkit.Must(tm.t, tm.Store.Close())
	var err error
	tm.Store, err = store.Open(tm.Folder)
	testkit.Must(tm.t, err)
	tm.restartRelay()
}

func TestAPausedRoleKeepsItsMessagesForItsNextHolder(t *testing.T) {
	withTeam(t, freeTeam, func(tm *team) {
		_, err := tm.Roster.SetPaused("ann", "", true)
		testkit.Must(t, err)
		kept, cancelled := tm.send(person, mail.Draft{To: "ann"}), tm.send(person, mail.Draft{To: "ann"})
		tm.end("ann")
		if state := tm.log(person)[0].State; state != api.Kept {
			t.Errorf("while the role is free, its message is %s", state)
		}
		tm.cancel(person, cancelled)
		tm.start("ann", api.Free)
		if pointers := tm.pointers("ann"); pointers != "" {
			t.Errorf("still paused, it was handed %s", pointers)
		}
		_, err = tm.Roster.SetPaused("ann", "", false)
		testkit.Must(t, err)
		if got := tm.inbox(tm.member("ann")); len(got) != 1 || got[0].ID != kept {
			t.Errorf("the next holder has %+v", got)
		}
	})
}

func TestASessionHearsOnceThatItsQuestionIsBeingDeleted(t *testing.T) {
	withTeam(t, freeTeam, func(tm *team) {
		tm.member(person)
		var ids store.IDSet
		ids.Add(tm.send("ann", mail.Draft{To: "bob," + person, Ask: true}))
		tm.send("ann", mail.Draft{To: "bob", Ask: true})
		testkit.Must(t, tm.office.CancelQuestionsOfSessions(tm.view(), tm.member(person), ids))
		if told := tm.inbox(tm.member("ann")); len(told) != 1 || len(tm.owes("bob")) != 1 {
			t.Errorf("it was told %+v, and bob owes %v", told, tm.owes("bob"))
		}
	})
}

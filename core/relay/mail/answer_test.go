package mail_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

var threeAlike = map[string]api.Rights{"lead": api.Confined, "worker": api.Confined, "other": api.Confined}

// turn has a session read all its unread messages, do some work, and finish with a closing text.
// An empty text stands for a turn in which the person typed. It returns what the session read.
func (tm *team) turn(role, closing string, work ...func()) (read string) {
	tm.t.Helper()
	time.Sleep(time.Second)
	began := time.Now()
	session := tm.member(role)
	unread, err := tm.Store.Unread(session.ID, 0)
	testkit.Must(tm.t, err)
	for _, m := range unread {
		to, _ := m.Recipient(session.ID)
		page, err := tm.office.Read(tm.view(), session, to.Ref)
		testkit.Must(tm.t, err)
		read += page.Text
	}
	for _, do := range work {
		do()
	}
	tm.finish(role, began, closing)
	tm.collect()
	return read
}

func (tm *team) finish(role string, began time.Time, closing string) {
	time.Sleep(time.Second)
	session := &tm.Fake.Others[slices.IndexFunc(tm.Fake.Others, func(s tool.Session) bool { return s.Folder == "/"+role })]
	session.Finished = tool.LatestTurns(session.Finished, api.FinishedTurn{Began: began, Ended: time.Now(), Closing: closing})
}

// collect runs as many rounds as there can be turns to act on.
func (tm *team) collect() {
	tm.view()
	for range api.MaxFinishedTurns {
		_, err := (&mail.Collector{Office: tm.office, Log: tm.Log}).Round()
		testkit.Must(tm.t, err)
	}
}

// wantUnread requires an agent's unread messages, each as its text, "auto TEXT" or "reminder".
func (tm *team) wantUnread(name string, want ...string) {
	tm.t.Helper()
	unread, err := tm.Store.Unread(tm.member(name).ID, 0)
	testkit.Must(tm.t, err)
	var got []string
	for _, m := range unread {
		switch {
		case m.Automatic && !m.WantsAnswer():
			got = append(got, "auto "+m.Text)
		case m.RemindsOf != 0:
			got = append(got, "reminder")
		default:
			got = append(got, m.Text)
		}
	}
	if !slices.Equal(got, want) {
		tm.t.Fatalf("%s has %q, want %q", name, got, want)
	}
}

func (tm *team) waitFor(question uint64) (api.StateUpdate, error) {
	return tm.tracker.AwaitUpdate(tm.t.Context(), tm.view(), tm.member(person), question, 0, "")
}

func TestAClosingTextAnswersAQuestionOnce(t *testing.T) {
	for name, draft := range map[string]mail.Draft{"--ask": {To: "worker", Ask: true}, "--wait": {To: "worker", Waits: true}} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, threeAlike, func(tm *team) {
				id := tm.send(person, draft)
				if read := tm.turn("worker", "It is 42."); !strings.Contains(read, "(your user, who cannot see this window)") || !strings.Contains(read, "wants an answer") {
					t.Errorf("it read:\n%s", read)
				}
				if update, err := tm.waitFor(id); err != nil || update.Reply == nil || !update.Reply.Automatic || update.Reply.ReplyTo != id {
					t.Errorf("the wait got %+v, %v", update, err)
				}
				tm.restartRelay()
				tm.turn("worker", "Something else.")
				tm.wantUnread(person, "auto It is 42.")
			})
		})
	}
}

func TestNoClosingTextIsSentWhereNoAnswerIsOwed(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		tm.send(person, mail.Draft{To: "worker"})
		tm.turn("worker", "Noted.")
		id := tm.send(person, mail.Draft{To: "worker", Waits: true})
		tm.finish("worker", time.Now(), "A turn that did not read it.")
		tm.collect()
		tm.turn("worker", "I have replied.", func() { tm.send("worker", mail.Draft{To: person, ReplyTo: id, Text: "real"}) })
		tm.wantUnread(person, "real")
		tm.wantUnread("worker")
	})
}

func TestAfterATurnOfThePersonsTheSessionIsRemindedOnce(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		id := tm.send(person, mail.Draft{To: "worker", Waits: true})
		tm.turn("worker", "")
		tm.wantUnread("worker", "reminder")
		if read := tm.turn("worker", ""); !strings.Contains(read, fmt.Sprintf("/send?to=alice&reply_to=%d", id)) {
			t.Errorf("the reminder has no reply command:\n%s", read)
		}
		tm.wantUnread("worker")
		if _, err := tm.waitFor(id); err == nil || problem.From(err).Code != "unanswered" {
			t.Errorf("the wait ended with %v", err)
		}
		tm.turn("worker", "Much later.")
		tm.send("worker", mail.Draft{To: person, ReplyTo: id, Text: "late"})
		tm.wantUnread(person, "late")
	})
}

func TestTheTurnThatAReminderBeginsCanAnswer(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		tm.send(person, mail.Draft{To: "worker", Ask: true})
		tm.turn("worker", "")
		tm.turn("worker", "It is 42.")
		tm.wantUnread(person, "auto It is 42.")
	})
}

func TestAReplyTakesBackItsReminder(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		id := tm.send(person, mail.Draft{To: "worker", Ask: true})
		tm.turn("worker", "")
		tm.send("worker", mail.Draft{To: person, ReplyTo: id})
		if pointers := tm.pointers("worker"); pointers != "" {
			t.Errorf("it is still handed %s", pointers)
		}
	})
}

func TestALeadsClosingTextWaitsForItsWorkers(t *testing.T) {
	for name, repliesAtOnce := range map[string]bool{"later": false, "before the lead's turn has ended": true} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, threeAlike, func(tm *team) {
				tm.send(person, mail.Draft{To: "lead", Waits: true})
				tm.turn("lead", "I have asked.", func() {
					receipt, err := tm.submit("lead", mail.Draft{To: "worker", Ask: true})
					if err != nil || !strings.Contains(strings.Join(receipt.Notices, ""), "progress=1") {
						t.Errorf("the receipt is %+v, %v", receipt, err)
					}
					if repliesAtOnce {
						tm.turn("worker", "Tests pass.")
					}
				})
				if !repliesAtOnce {
					tm.turn("worker", "Tests pass.")
				}
				tm.wantUnread(person)
				tm.wantUnread("lead", "auto Tests pass.")
				tm.turn("lead", "The worker says that tests pass.")
				tm.wantUnread(person, "auto The worker says that tests pass.")
				tm.wantUnread("worker")
			})
		})
	}
}

func TestAfterProgressTheSessionIsRemindedAndMayGoOn(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		id := tm.send(person, mail.Draft{To: "worker", Waits: true})
		report := func() {
			tm.send("worker", mail.Draft{To: person, ReplyTo: id, Purpose: api.PurposeProgress, Text: "going"})
		}
		tm.turn("worker", "Started.", report)
		tm.wantUnread("worker", "reminder")
		tm.turn("worker", "Still building.", report)
		if _, err := tm.waitFor(id); err != nil {
			t.Errorf("the wait ended with %v", err)
		}
		tm.wantUnread(person, "going", "going")
	})
}

func TestTheClosingTextOfAnUnrelatedTurnIsNotSent(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		tm.passes(person, mail.Draft{To: "worker", Waits: true}) // read in a turn that then failed
		tm.send("other", mail.Draft{To: "worker"})
		tm.turn("worker", "Noted, other.")
		tm.wantUnread(person)
		tm.wantUnread("worker", "reminder")
	})
}

func TestATurnThatIsSeenOnlyAfterTheNextStillAnswers(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		began := time.Now()
		tm.passes(person, mail.Draft{To: "worker", Waits: true})
		tm.finish("worker", began, "It is 42.")
		tm.turn("worker", "Something else.")
		tm.wantUnread(person, "auto It is 42.")
	})
}

func TestARealReplyAfterAnAutomaticOneIsNotHeld(t *testing.T) {
	withTeam(t, map[string]api.Rights{"lead": api.Free, "worker": api.Confined}, func(tm *team) {
		id := tm.send("lead", mail.Draft{To: "worker", Ask: true})
		tm.turn("worker", "I have started the build.")
		tm.turn("lead", "Waiting.")
		tm.passes("worker", mail.Draft{To: "lead", ReplyTo: id})
		tm.isHeld("worker", mail.Draft{To: "lead", ReplyTo: id})
	})
}

func TestAnAutomaticReplyNeverFollowsARealOne(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		id := tm.passes(person, mail.Draft{To: "worker", Ask: true})
		tm.send("worker", mail.Draft{To: person, ReplyTo: id, Text: "real"})
		if _, err := tm.submit("worker", mail.Draft{To: person, ReplyTo: id, Automatic: true}); !errors.Is(err, store.ErrAnswered) {
			t.Errorf("it gave %v", err)
		}
		tm.wantUnread(person, "real")
	})
}

func TestAReportOnWhatThePersonHadASessionAskIsNotSent(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		tm.passes("other", mail.Draft{To: "lead", Ask: true}) // read in a turn that the person then interrupted
		tm.turn("lead", "", func() { tm.send("lead", mail.Draft{To: "worker", Ask: true}) })
		tm.turn("worker", "A private matter.")
		tm.turn("lead", "For my user: a private matter.")
		tm.wantUnread("other")
		tm.wantUnread("lead", "reminder")
	})
}

func TestAQuestionInReturnIsAnswered(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		tm.send("lead", mail.Draft{To: "worker", Ask: true})
		tm.turn("worker", "I have asked which.", func() { tm.send("worker", mail.Draft{To: "lead", Ask: true}) })
		tm.turn("lead", "The main branch.")
		tm.turn("worker", "It passes on main.")
		tm.wantUnread("lead", "auto It passes on main.")
	})
}

func TestASessionThatWaitsForAnEarlierAnswerIsReminded(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		tm.send("lead", mail.Draft{To: "worker", Ask: true})
		tm.send(person, mail.Draft{To: "lead", Waits: true})
		tm.turn("lead", "I am waiting.")
		tm.wantUnread(person)
		tm.wantUnread("lead", "reminder")
	})
}

func TestAQuestionThatNobodyWaitsOnIsForgottenAfterAnIdleHour(t *testing.T) {
	withTeam(t, threeAlike, func(tm *team) {
		tm.passes(person, mail.Draft{To: "worker", Waits: true})
		asked := tm.passes(person, mail.Draft{To: "worker", Ask: true})
		time.Sleep(61 * time.Minute)
		tm.collect()
		if owed, err := tm.Store.Owed(); len(owed) != 1 || owed[0].ID != asked || err != nil {
			t.Errorf("it owes %+v, %v", owed, err)
		}
	})
}

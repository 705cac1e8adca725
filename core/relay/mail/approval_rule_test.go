package mail_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

var lowAndHigh = map[string]api.Rights{"low": api.Confined, "high": api.Free, "other": api.Free}

var up = mail.Draft{To: "high"}

func requireRefusal(t *testing.T, err error, code string) {
	t.Helper()
	if refused, ok := problem.AsRefusal(err); !ok || refused.Code != code {
		t.Fatalf("got %v, want the refusal %s", err, code)
	}
}

func TestOnlyAMessageThatGoesUpIsHeld(t *testing.T) {
	classes := map[string]api.Rights{"confined": api.Confined, "judged": api.Judged, "free": api.Free, "unknown": api.UnknownRights}
	heldFor := map[string]string{"confined": "judged free unknown", "unknown": "judged free unknown", "judged": "free unknown"}
	for sender, senderRights := range classes {
		for receiver, receiverRights := range classes {
			withTeam(t, map[string]api.Rights{"from": senderRights, "to": receiverRights}, func(tm *team) {
				tm.passes(person, mail.Draft{To: "to"})
				if strings.Contains(heldFor[sender], receiver) {
					tm.isHeld("from", mail.Draft{To: "to"})
				} else {
					tm.passes("from", mail.Draft{To: "to"})
				}
			})
		}
	}
}

func TestAHeldMessageReachesItsSessionByNoDoorUntilItIsApproved(t *testing.T) {
	withTeam(t, lowAndHigh, func(tm *team) {
		file, err := tm.Store.SaveFile("notes.txt", strings.NewReader("notes"))
		testkit.Must(t, err)
		id := tm.isHeld("low", mail.Draft{To: "high", Files: []store.File{file}})
		tm.isHeld("low", mail.Draft{Channel: "general", Text: "@high do it"})
		high := tm.member("high")

		requireRefusal(t, tm.read(high, id), "held")
		_, err = tm.office.Fetch(tm.view(), high, file.ID)
		requireRefusal(t, err, "held")
		inbox, _ := tm.office.Inbox(tm.view(), high, 0)
		posts, _ := tm.office.Posts(high, "general", 0, 0)
		if pointers := tm.pointers("high"); pointers != "" || len(inbox.Messages)+len(posts.Messages)+len(tm.log("high")) > 0 {
			t.Fatalf("it was handed %q, and sees %v, %v and %v", pointers, inbox, posts, tm.log("high"))
		}
		if entry := tm.log(person)[0]; entry.State != api.Held || entry.Held != "@high runs commands without asking, and @low must ask or stay in its sandbox." {
			t.Errorf("the person's log has %+v", entry)
		}

		_, err = tm.gate.Approve(id, false)
		testkit.Must(t, err)
		if pointers := tm.pointers("high"); strings.Count(pointers, "from @low") != 1 {
			t.Errorf("it was handed %q", pointers)
		}
		testkit.Must(t, tm.read(high, id))
		_, err = tm.gate.Approve(id, false)
		requireRefusal(t, err, "not_found")
		tm.isHeld("low", up)
	})
}

func TestAUserWhoHasNeverJoinedIsToldUntilTheyDecide(t *testing.T) {
	withTeam(t, lowAndHigh, func(tm *team) {
		id := tm.isHeld("low", mail.Draft{To: "high", Text: "the sender's words"})
		inbox, _ := tm.office.Inbox(tm.view(), tm.member(person), 0)
		if len(inbox.Messages) != 1 || !strings.Contains(inbox.Messages[0].Text, "from @low to @high waits for approval") || strings.Contains(inbox.Messages[0].Text, "words") {
			t.Fatalf("the person has %+v", inbox.Messages)
		}
		_, err := tm.gate.Decline(id)
		testkit.Must(t, err)
		if inbox, _ = tm.office.Inbox(tm.view(), tm.member(person), 0); len(inbox.Messages) != 0 {
			t.Errorf("the person still has %+v", inbox.Messages)
		}
		requireRefusal(t, tm.read(tm.member("high"), id), "declined")
		if entry := tm.log(person)[0]; entry.State != api.Declined || entry.Text != "the sender's words" {
			t.Errorf("the log has %+v", entry)
		}
	})
}

func TestEachMessageInvitesOneAnswer(t *testing.T) {
	withTeam(t, lowAndHigh, func(tm *team) {
		first := tm.passes("high", mail.Draft{To: "low"})
		tm.isHeld("low", mail.Draft{To: "other", ReplyTo: first})
		tm.passes("low", mail.Draft{To: "high", ReplyTo: first})
		tm.isHeld("low", mail.Draft{To: "high", ReplyTo: first})

		tm.passes("high", mail.Draft{To: "low"})
		tm.passes("low", up)
		tm.isHeld("low", up)

		post := tm.send("high", mail.Draft{Channel: "general", Text: "@low?"})
		testkit.Must(t, tm.read(tm.member("high"), tm.send("low", mail.Draft{Channel: "general", Thread: post})))
		tm.isHeld("low", mail.Draft{Channel: "general", Thread: post})
	})
}

func TestAQuestionInvitesTheWholeExchange(t *testing.T) {
	withTeam(t, lowAndHigh, func(tm *team) {
		question := tm.send("high", mail.Draft{To: "low", Ask: true})
		tm.isHeld("low", up) // it has not read the question
		testkit.Must(t, tm.read(tm.member("low"), question))
		report := mail.Draft{To: "high", ReplyTo: question, Purpose: api.PurposeProgress}
		tm.passes("low", report)
		tm.passes("low", report)
		back := tm.passes("low", mail.Draft{To: "high", ReplyTo: question, Ask: true})
		answer := tm.passes("high", mail.Draft{To: "low", ReplyTo: back})
		tm.passes("low", report)
		tm.passes("low", mail.Draft{To: "high", ReplyTo: answer})
		tm.isHeld("low", report)
		tm.isHeld("low", mail.Draft{To: "high", Ask: true})
	})
}

func TestAMessageThatIsHeldInvitesNothing(t *testing.T) {
	withTeam(t, map[string]api.Rights{"a": api.UnknownRights, "b": api.UnknownRights}, func(tm *team) {
		tm.isHeld("b", mail.Draft{To: "a", ReplyTo: tm.isHeld("a", mail.Draft{To: "b", Ask: true})})
	})
}

func TestAPersonsMentionLastsForTheTask(t *testing.T) {
	task := mail.Draft{To: "low", Text: "Fix it, and have @high check it. Mail other@example.com, and @other@box."}
	for name, finish := range map[string]func(*team, uint64){
		"it is answered": func(tm *team, id uint64) { tm.send("low", mail.Draft{To: person, ReplyTo: id}) },
		"another comes":  func(tm *team, _ uint64) { tm.passes(person, mail.Draft{To: "low"}) },
		"a day passes":   func(*team, uint64) { time.Sleep(24 * time.Hour) },
		"it is answered in place of a question back": func(tm *team, id uint64) {
			tm.send("low", mail.Draft{To: person, ReplyTo: id, Ask: true})
			tm.send("low", mail.Draft{To: person, ReplyTo: id})
		},
		"it is answered after a question back": func(tm *team, id uint64) {
			tm.passes(person, mail.Draft{To: "low", ReplyTo: tm.send("low", mail.Draft{To: person, ReplyTo: id, Ask: true})})
			tm.passes("low", up)
			tm.send("low", mail.Draft{To: person})
		},
	} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, lowAndHigh, func(tm *team) {
				id := tm.passes(person, task)
				tm.passes("low", up)
				tm.passes(person, mail.Draft{To: "low", Text: "main has moved", Purpose: api.PurposeAside})
				tm.send("low", mail.Draft{To: person, ReplyTo: id, Purpose: api.PurposeProgress})
				tm.passes("low", up)
				tm.isHeld("low", mail.Draft{To: "other"})
				finish(tm, id)
				tm.isHeld("low", up)
			})
		})
	}
}

func TestATaskWhoseAnswerIsWantedLastsUntilItIsGiven(t *testing.T) {
	withTeam(t, lowAndHigh, func(tm *team) {
		tm.passes(person, mail.Draft{To: "low", Text: "ask @high", Ask: true})
		tm.passes(person, mail.Draft{To: "low", Text: "and be quick"})
		time.Sleep(48 * time.Hour)
		for range 60 {
			tm.passes("other", mail.Draft{To: "low", Purpose: api.PurposeProgress})
		}
		tm.passes("low", up)
	})
}

func TestASessionsMentionOpensNothing(t *testing.T) {
	withTeam(t, lowAndHigh, func(tm *team) {
		tm.passes("other", mail.Draft{To: "low", Text: "ask @high"})
		tm.passes("low", mail.Draft{To: "low", Text: "ask @high", Label: "ci"})
		tm.isHeld("low", up)
	})
}

func TestAPairOutlastsRestartsInOneDirectionUntilItIsRevoked(t *testing.T) {
	withTeam(t, map[string]api.Rights{"a": api.UnknownRights, "b": api.UnknownRights, "c": api.Free}, func(tm *team) {
		first, second, other := tm.isHeld("a", mail.Draft{To: "b"}), tm.isHeld("a", mail.Draft{To: "b"}), tm.isHeld("a", mail.Draft{To: "c"})
		_, err := tm.gate.Approve(first, true)
		testkit.Must(t, err)
		if held := tm.held(); !slices.Equal(held, []uint64{other}) {
			t.Errorf("held: %v, of %d, %d and %d", held, first, second, other)
		}
		tm.end("b")
		tm.start("b", api.UnknownRights)
		tm.restartRelay()
		tm.isHeld("b", mail.Draft{To: "a"})
		tm.passes("a", mail.Draft{To: "b"})

		unread := tm.send("a", mail.Draft{To: "b"})
		_, err = tm.gate.Revoke(1)
		testkit.Must(t, err)
		requireRefusal(t, tm.read(tm.member("b"), unread), "held")
	})
}

func TestTheCheckCanBeTurnedOff(t *testing.T) {
	withTeam(t, lowAndHigh, func(tm *team) {
		_, err := tm.Store.SetSetting("rights-check", new("off"))
		testkit.Must(t, err)
		tm.passes("low", up)
	})
}

func TestAChangeOfModeIsCaughtAtTheHandOverAndAtTheRead(t *testing.T) {
	withTeam(t, map[string]api.Rights{"low": api.Confined, "high": api.Confined}, func(tm *team) {
		handed := tm.send("low", up)
		if tm.pointers("high") == "" {
			t.Fatal("nothing was handed over")
		}
		queued := tm.send("low", up)
		high := tm.member("high")
		tm.setMode("high", api.Free)
		requireRefusal(t, tm.read(high, handed), "held")
		if pointers := tm.pointers("high"); pointers != "" || !slices.Equal(tm.held(), []uint64{handed, queued}) {
			t.Fatalf("it was handed %q, and %v are held", pointers, tm.held())
		}
		_, err := tm.gate.Approve(handed, false)
		testkit.Must(t, err)
		if tm.pointers("high") == "" {
			t.Error("the pointer did not come again")
		}
	})
}

func TestAReadIsHeldIfTheModeCannotBeLookedUp(t *testing.T) {
	withTeam(t, map[string]api.Rights{"low": api.Confined, "high": api.Confined}, func(tm *team) {
		id := tm.send("low", up)
		high := tm.member("high")
		tm.Fake.OnSearch = func() { time.Sleep(20 * time.Second) }
		time.Sleep(time.Millisecond)
		requireRefusal(t, tm.read(high, id), "held")
		time.Sleep(time.Minute)
	})
}

func TestARolesNextHolderGetsAnApprovedMessage(t *testing.T) {
	for _, startsFirst := range []bool{true, false} {
		withTeam(t, lowAndHigh, func(tm *team) {
			id := tm.isHeld("low", up)
			tm.end("high")
			if startsFirst {
				tm.start("high", api.Free)
				tm.view()
			}
			receipt, err := tm.gate.Approve(id, false)
			testkit.Must(t, err)
			if isKept := len(receipt.Notices) > 0; isKept == startsFirst || !slices.Equal(receipt.To, []string{"high"}) {
				t.Errorf("the receipt is %+v", receipt)
			}
			if !startsFirst {
				tm.start("high", api.Free)
			}
			if tm.pointers("high") == "" {
				t.Error("the next holder was handed nothing")
			}
			testkit.Must(t, tm.read(tm.member("high"), id))
		})
	}
}

func TestALeadThatAskedHearsOfTheHoldAndOfTheDecline(t *testing.T) {
	withTeam(t, lowAndHigh, func(tm *team) {
		ctx, stop := context.WithCancel(tm.t.Context())
		var running sync.WaitGroup
		running.Go(func() { tm.tracker.Run(ctx) })
		defer running.Wait()
		defer stop()

		id := tm.isHeld("low", mail.Draft{To: "high", Ask: true})
		time.Sleep(10 * time.Second)
		_, err := tm.gate.Decline(id)
		testkit.Must(t, err)
		time.Sleep(10 * time.Second)
		inbox, _ := tm.office.Inbox(tm.view(), tm.member("low"), 0)
		if len(inbox.Messages) != 2 || !strings.Contains(inbox.Messages[0].Text, "`relay approve 1`") || !strings.Contains(inbox.Messages[1].Text, "your user declined") {
			t.Errorf("the lead has %+v", inbox.Messages)
		}
		if open, err := tm.Store.OpenQuestions(); len(open) > 0 || err != nil {
			t.Errorf("still open: %+v, %v", open, err)
		}
	})
}

func TestAMessageThatWasReadIsNotHeldByALaterChangeOfMode(t *testing.T) {
	withTeam(t, map[string]api.Rights{"low": api.Confined, "high": api.Confined}, func(tm *team) {
		id := tm.passes("low", mail.Draft{To: "high", Ask: true})
		tm.setMode("high", api.Free)
		testkit.Must(t, tm.read(tm.member("high"), id))
		tm.passes("high", mail.Draft{To: "low", ReplyTo: id})
		if state := tm.log(person)[0].State; state != api.Replied {
			t.Errorf("the question is %s", state)
		}
	})
}

func TestAWaitGoesOnWhenAnApprovedMessageIsKept(t *testing.T) {
	withTeam(t, lowAndHigh, func(tm *team) {
		id := tm.isHeld("low", up)
		tm.end("high")
		v, low := tm.view(), tm.member("low")
		held, err := tm.tracker.AwaitUpdate(tm.t.Context(), v, low, id, 0, "")
		testkit.Must(t, err)
		time.AfterFunc(time.Second, func() { _, _ = tm.gate.Approve(id, false) })
		if now, err := tm.tracker.AwaitUpdate(tm.t.Context(), v, low, id, 0, held.Step()); now.State != api.Kept || err != nil {
			t.Errorf("the wait got %+v, %v", now, err)
		}
	})
}

func TestAWaitShowsNoReportThatIsHeld(t *testing.T) {
	withTeam(t, lowAndHigh, func(tm *team) {
		id := tm.passes("high", mail.Draft{To: "low"})
		tm.isHeld("low", mail.Draft{To: "high", ReplyTo: id, Purpose: api.PurposeProgress})
		if now, err := tm.tracker.AwaitUpdate(tm.t.Context(), tm.view(), tm.member("high"), id, 0, ""); now.Report != nil || err != nil {
			t.Errorf("the wait got %+v, %v", now, err)
		}
	})
}

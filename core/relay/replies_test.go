package relay_test

import (
	"context"
	"fmt"
	"iter"
	"os"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

// waiter is a Wait that runs beside the test.
type waiter struct {
	r       *rig
	news    chan string
	outcome chan client.WaitResult
}

// ask sends a question, and returns once the relay knows that the reply is awaited.
func (p person) ask(draft client.Draft) waiter {
	w := waiter{p.r, make(chan string, 100), make(chan client.WaitResult, 1)}
	sent := p.send(draft)
	go func() {
		reply, err := p.Wait(p.r.Context(), sent, func(news string) { w.news <- news })
		w.outcome <- client.WaitResult{Reply: reply, Err: err}
	}()
	p.r.eventually("the wait to begin", func() bool { return len(w.news) > 0 })
	return w
}

func (w waiter) hears(want string) {
	w.r.Helper()
	w.r.eventually(want, func() bool { return len(w.news) > 0 && strings.Contains(<-w.news, want) })
}

func (w waiter) ends() client.WaitResult {
	w.r.Helper()
	w.r.eventually("the wait to end", func() bool { return len(w.outcome) > 0 })
	return <-w.outcome
}

func TestWhatASessionSendsBeforeReadingIsNoAnswer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	wait := alice.ask(client.Draft{To: "claude-api", Text: "question"})
	api.must(r.Post("/send?to=alice", "unrelated"))
	api.read()
	api.must(r.Post("/send?to=alice", "answer"))
	same(t, wait.ends().Reply.Text, "answer")
	same(t, alice.inbox(), []string{"claude-api: unrelated"})
}

func TestOneReplyAnswersOneQuestion(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	alice.dm("claude-api", "a note that nobody waits on")
	api.read()
	first := alice.ask(client.Draft{To: "claude-api", Text: "first"})
	api.read()
	second := alice.ask(client.Draft{To: "claude-api", Text: "second"})
	api.read()

	api.must(r.Post("/send?to=alice", "one"))
	same(t, first.ends().Reply.Text, "one")
	same(t, r.statesInLog(), "read replied read read")
	api.must(r.Post("/send?to=alice", "two"))
	same(t, second.ends().Reply.Text, "two")
}

func TestWaitSaysWhatTheSessionIsDoing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api := r.claude("api")
	wait := r.person("alice").ask(client.Draft{To: "claude-api", Text: "question"})
	api.set("status", "waiting")
	wait.hears("has not read it yet: it is waiting at a permission prompt")
	question := api.read()
	wait.hears("has read it, and is waiting at a permission prompt")
	api.set("status", "shell")
	wait.hears("ended its turn without replying")
	api.must(r.reply(question, "after the background command"))
	same(t, wait.ends().Reply.Text, "after the background command")
}

func TestTheSenderLearnsThatASessionEnded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	read := alice.ask(client.Draft{To: "claude-api", Text: "read"})
	api.read()
	unread := alice.ask(client.Draft{To: "claude-api", Text: "unread"})
	api.kill()
	r.refused(read.ends().Err, "@claude-api has ended after reading the message")
	err := unread.ends().Err
	r.refused(err, "@claude-api has ended with the message unread")
	same(t, problem.From(err).Code, "session_ended")
	same(t, r.statesInLog(), "read ended")
}

func TestLaterKeepsAMessageForTheResume(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	r.agents()
	api.kill()
	r.refused(alice.try(client.Draft{To: "claude-api", Text: "now"}), "has ended", "--later")
	r.refused(alice.try(client.Draft{To: "claude-apj", Text: "x", Later: true}), "nobody is called")
	r.contains(strings.Join(alice.send(client.Draft{To: "claude-api", Text: "for later", Later: true}).Notices, ""), "kept until it is resumed")
	r.stop()
	heir := r.claude("api")
	same(t, r.statesInLog(), "kept")
	heir.kill()

	resumed := api.resume() // with no hook, and no request that would make the relay look
	r.contains(resumed.read(), "\nfor later\n")
	same(t, len(heir.deliveries), 0)

	resumed.kill()
	wait := alice.ask(client.Draft{To: "claude-api", Text: "question", Later: true})
	wait.hears("kept until @claude-api is resumed")
	resumed = api.resume()
	resumed.must(r.reply(resumed.read(), "answer"))
	same(t, wait.ends().Reply.Text, "answer")
}

func TestWaitAllYieldsEachOutcomeAndMarksNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	_, quick, doomed, alice := r.claude("slow"), r.claude("quick"), r.claude("doomed"), r.person("alice")
	sent := []api.Receipt{alice.dm("claude-slow", "?"), alice.dm("claude-quick", "?"), alice.dm("claude-doomed", "?")}
	quick.must(r.reply(quick.read(), "here"))

	var news []string
	answered := false
	killWhenDue := func() { // however long the reply and the news take
		if answered && strings.Contains(strings.Join(news, "\n"), "@claude-slow") {
			doomed.kill()
		}
	}
	next, stop := iter.Pull(alice.WaitAll(t.Context(), sent, func(said string) {
		news = append(news, said)
		killWhenDue()
	}))
	defer stop()
	outcome, _ := next()
	answered = true
	killWhenDue()
	same(t, outcome.Reply.Text, "here")
	same(t, alice.inbox(), []string{"claude-quick: here"})
	outcome, _ = next()
	r.refused(outcome.Err, "@claude-doomed has ended")
	r.contains(strings.Join(news, "\n"), "@claude-slow")
	if strings.Contains(strings.Join(news, "\n"), "@claude-quick") {
		t.Errorf("an instant reply came with news: %q", news)
	}

	expired, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	var codes []string
	for outcome := range alice.WaitAll(expired, sent[:2], nil) {
		codes = append(codes, problem.From(outcome.Err).Code)
	}
	same(t, codes, []string{"timeout", "timeout"})
}

func TestEveryPathBetweenSessionsHasTheSameCap(t *testing.T) {
	t.Parallel()
	for name, path := range map[string]func(to string) string{
		"no reply_to":      func(to string) string { return "/send?to=" + to },
		"the first id":     func(to string) string { return "/send?reply_to=2&to=" + to },
		"in a thread":      func(string) string { return "/send?channel=c&thread_id=1" },
		"new posts always": func(string) string { return "/send?channel=c" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			api, web, alice := r.claude("api"), r.claude("web"), r.person("alice")
			r.claude("docs")
			alice.send(client.Draft{Channel: "c", Text: "discuss"})
			api.must(r.Post("/send?to=claude-web", "start"))
			r.stop()
			r.editStore(func(s *store.Store) { // as after 95 more
				message, err := s.Message(2)
				testkit.Must(t, err)
				message.Chain = 95
				message.To[0].Ref = store.NewID()
				testkit.Must(t, s.Add(&message))
			})
			toAPI, toWeb := r.Post(path("claude-api"), "@claude-api"), r.Post(path("claude-web"), "@claude-web")
			for range 2 {
				web.must(toAPI)
				api.must(toWeb)
			}
			for range 2 {
				web.fails(toAPI, "too_many_replies")
			}

			web.must(r.Post("/send?to=alice", "we were stopped"))
			web.must(r.Post("/send?to=claude-docs", "another matter"))
			web.fails(toAPI, "too_many_replies")
			alice.dm("claude-web", "go on")
			web.must(toAPI)
		})
	}
}

func TestARingOfSessionsIsCounted(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ring := []*claudeWindow{r.claude("0"), r.claude("1"), r.claude("2"), r.claude("3")}
	for hop := 0; ; hop++ {
		send := r.Post(fmt.Sprint("/send?to=claude-", (hop+1)%len(ring)), "pass it on")
		if hop == 100 {
			ring[hop%len(ring)].fails(send, "too_many_replies")
			return
		}
		ring[hop%len(ring)].must(send)
	}
}

func TestASessionWithOnlyABackgroundCommandIsIdle(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api := r.claude("api")
	api.set("status", "shell")
	same(t, r.listed("claude-api").Status, "idle") // which is what lifts the limit on the backlog
}

func TestASessionIsLiveWhileItsProcessIs(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	r.agents()
	for _, spoil := range []func(){
		func() { testkit.Write(t, api.sessionFilePath(), `{"pid":`) },
		func() { testkit.Must(t, os.Remove(api.sessionFilePath())) },
	} {
		spoil()
		same(t, r.listed("claude-api").Status, "idle")
		alice.dm("claude-api", "hi")
		r.contains(api.read(), "\nhi\n")
	}

	// A relay that starts meanwhile knows no inbox until the session file is back.
	r.stop()
	alice.dm("claude-api", "again")
	api.set("status", "idle")
	r.contains(api.read(), "\nagain\n")

	testkit.Write(t, api.sessionFilePath(), "")
	api.kill()
	same(t, r.names(), "alice")
}

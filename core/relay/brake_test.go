package relay_test

import (
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAPausedSessionIsHandedNothingAndReachesOnlyPeople(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, web, alice := r.claude("api"), r.claude("web"), r.person("alice")
	paused, err := alice.Pause(t.Context(), "claude-api")
	testkit.Must(t, err)
	same(t, paused, []string{"claude-api"})
	r.contains(web.must(r.Post("/send?to=claude-api", "first")), `"claude-api":"paused"`, "relay resume claude-api")
	r.stop()
	alice.dm("claude-api", "second")
	same(t, r.statesInLog(), "held held")
	api.fails(r.Post("/send?to=claude-web", "hi"), "paused")
	api.must(r.Post("/send?to=alice", "I am paused"))
	for _, path := range []string{"/resume?name=@all", "/config?key=loop-limit"} {
		api.fails(r.Post(path, `"5"`), "not_a_person")
	}
	same(t, len(api.deliveries), 0)

	resumed, err := alice.Resume(t.Context(), "@all")
	testkit.Must(t, err)
	same(t, resumed, []string{"claude-api"})
	r.contains(api.next(), "from @claude-web", "from @alice")
}

func TestAReceiptSaysHowEachRecipientStands(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	lead := r.claude("lead")
	r.claude("busy").set("status", "busy")
	r.claude("stuck").set("status", "waiting")
	r.startingClaude("deaf")
	r.agents()
	plain := r.Speller
	plain.Plain = true
	for _, hints := range []grant.Speller{r.Speller, plain} {
		r.contains(lead.must(hints.Send("?", "to", "claude-busy,claude-stuck,claude-deaf,typo", "ask", "1")),
			`"stands":{"claude-busy":"busy","claude-deaf":"queued","claude-stuck":"at a prompt"}`, "Not delivered: nobody is called @typo")
	}
	same(t, r.listed("claude-busy").Owes, []string{"claude-lead"})
	r.eventually("a receipt that says told", func() bool { return r.person("alice").dm("claude-lead", "hi").HandOvers["claude-lead"] == "told" })
}

func TestNothingButItsAnswerEndsAWait(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	alice, bob := r.person("alice"), r.person("bob")
	alice.inbox()
	wait := bob.ask(client.Draft{To: "alice", Text: "OK to force-push?"})
	r.contains(strings.Join(alice.dm("bob", "sent before reading").Notices, ""), "still waits for the answer to message 1")
	testkit.Must(t, alice.MarkRead(t.Context(), api.Message{ID: 1}))
	alice.send(client.Draft{To: "bob", Text: "main moved, rebase", Broadcast: true})
	inHook := r.host
	inHook.Env = append(slices.Clone(inHook.Env), "GIT_EXEC_PATH=/usr/lib/git-core")
	hook, err := client.Connect(inHook, "alice")
	testkit.Must(t, err)
	person{hook, r}.dm("bob", "a commit was made")
	alice.send(client.Draft{To: "bob", Text: "let me\nlook", Progress: true})
	wait.hears("@alice reports: let me look")
	same(t, r.listed("alice").Owes, []string{"bob"})
	alice.dm("bob", "no")
	same(t, wait.ends().Reply.Text, "no")
}

func TestSettingsAreCheckedAndKept(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	alice := r.person("alice")
	for _, bad := range []string{"", "0", "-1", "ten", "1.5"} {
		_, err := alice.Set(t.Context(), "loop-limit", &bad)
		r.refused(err, "a whole number")
	}
	_, err := alice.Setting(t.Context(), "loop")
	r.refused(err, "there is no setting")
	_, err = alice.Set(t.Context(), "loop-limit", new("20"))
	testkit.Must(t, err)
	r.stop()
	kept, err := alice.Setting(t.Context(), "loop-limit")
	testkit.Must(t, err)
	same(t, kept, api.Setting{Key: "loop-limit", Value: "20"})
	unset, err := alice.Set(t.Context(), "loop-limit", nil)
	testkit.Must(t, err)
	same(t, unset, api.Setting{Key: "loop-limit", Value: "100", Default: true})
}

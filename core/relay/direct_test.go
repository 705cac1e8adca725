package relay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestPingPong(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	apiSession, alice := r.claude("api"), r.person("alice")
	alice.dm("claude-api", "ping")

	pointer := apiSession.next()
	read := r.hint(pointer, "read & reply")
	ref := read[len(read)-12:]
	same(t, pointer, "[via Agent Relay — from @alice · ref "+ref+"]\n[read & reply: "+r.Read(ref)+"]")
	same(t, r.agents(), []api.Agent{
		{Name: "claude-api", Address: "claude-api@direct", Kind: "claude", Status: "idle", Rights: api.Judged, Unread: 1, Folder: filepath.Join(r.host.Home(), "api"), Login: r.login},
		{Name: "alice", Address: "alice@direct", Kind: "person", Status: "available"},
	})

	message := apiSession.must(read)
	same(t, r.agents()[0].Unread, 0)
	r.contains(message, "from @alice (a person) to @claude-api · message 1 · ref "+ref, "\n\nping\n[end of")
	r.contains(apiSession.must(r.hint(message, "agents")), `"name":"alice"`)
	apiSession.must(r.reply(message, "pong"))
	apiSession.must(r.PostLines(grant.SendPath("to", "@Alice"), "# Title\n$(x) 'y'"))
	same(t, alice.inbox(), []string{"claude-api: pong", "claude-api: # Title\n$(x) 'y'\n"})

	unread := alice.unread()
	testkit.Must(t, alice.MarkRead(t.Context(), unread...))
	same(t, alice.inbox(), nil)
	same(t, len(apiSession.deliveries), 0)
}

func TestWaitReportsEachStepAndReturnsTheReply(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.startingClaude("api"), r.person("alice")
	other := alice.dm("claude-api", "another question")
	var message string
	var news []string
	steps := []func(){
		api.listen,
		func() {
			_, second, _ := strings.Cut(api.next(), "\n\n")
			message = api.must(r.hint(second, "read & reply"))
		},
		func() {
			api.must(r.Post(grant.SendPath("to", "alice", "reply_to", fmt.Sprint(other.ID)), "another answer"))
			api.must(r.reply(message, "pong"))
		},
	}
	reply, err := alice.Wait(t.Context(), alice.dm("claude-api", "ping"), func(said string) {
		news = append(news, said)
		steps[len(news)-1]()
	})
	testkit.Must(t, err)
	same(t, reply.Text, "pong")
	same(t, news, []string{"It is stored, and has not reached @claude-api yet.", "@claude-api has not read it yet.", "@claude-api has read it."})
	same(t, alice.inbox(), []string{"claude-api: another answer"})
}

func TestWaitSaysWhyThereIsNoReply(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	sent := alice.dm("claude-api", "ping")

	ctx, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	_, err := alice.Wait(ctx, sent, nil)
	r.refused(err, "no reply from @claude-api", "relay inbox")

	_, err = alice.Wait(t.Context(), sent, func(string) { api.kill() })
	r.refused(err, "@claude-api has ended", "Resume it")
}

func TestUnknownAndEndedSessions(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	r.refused(alice.try(client.Draft{To: "claude-apj", Text: "hi"}), "nobody is called @claude-apj", "Choose from: alice, claude-api.")
	api.kill() // and its session file stays behind
	r.refused(alice.try(client.Draft{To: "claude-api", Text: "hi"}), "@claude-api has ended", "relay agents")
	same(t, r.names(), "alice")
}

func TestSettingsThatHoldOrRefuse(t *testing.T) {
	t.Parallel()
	for _, file := range []string{
		".claude/settings.json", "api/.claude/settings.json", "api/.claude/settings.local.json",
		"managed/managed-settings.json", "managed/managed-settings.d/10.json",
	} {
		t.Run(file, func(t *testing.T) {
			r := newRig(t)
			api, alice, path := r.claude("api"), r.person("alice"), filepath.Join(r.host.Home(), file)

			testkit.Write(t, path, "\ufeff"+`{"crossSessionInbound":"accept","crossSessionInbound":"hold"}`)
			sent := alice.dm("claude-api", "held")
			r.contains(strings.Join(sent.Notices, ""), "holds messages", path, "approved in that session")
			r.contains(r.agents()[0].Notice, "holds messages", path)
			api.next()
			ctx, cancel := context.WithCancel(t.Context())
			_, err := alice.Wait(ctx, sent, func(news string) {
				r.contains(news, "holds messages", path)
				cancel()
			})
			r.refused(err, context.Canceled.Error())
			if introduction := api.must(r.Hook()); strings.Contains(introduction, "via Agent Relay") {
				t.Errorf("the hook let a held pointer in: %s", introduction)
			}

			testkit.Write(t, path, `{"crossSessionInbound":"refuse"}`)
			r.refused(alice.try(client.Draft{To: "claude-api", Text: "refused"}), "refuses messages", path, `"accept"`)
			r.contains(r.agents()[0].Notice, "refuses messages", path)
		})
	}
}

func TestAnUnknownInboxProtocolIsNotWrittenTo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.claude("api").set("peerProtocol", 2)
	r.refused(r.person("alice").try(client.Draft{To: "claude-api", Text: "hi"}), "no inbox", "Update Claude Code")
}

func TestWhoJoins(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first, _, _ := r.claude("api"), r.claude("API"), r.claude("it's $(a) *project*\n]")
	r.claude("日本語")
	r.claude("script").set("entrypoint", "sdk-cli")
	testkit.Write(t, filepath.Join(r.login, "sessions", "1.json"), `{"cut short`)
	same(t, r.names(), "claude-api claude-api-2 claude-it-s-a-project claude-session")

	first.kill()
	r.stop()
	same(t, r.names(), "claude-api-2 claude-it-s-a-project claude-session")

	r.sessionFile(func(s *record.Record) { s.Choices.Tools = []string{"opencode"} })
	same(t, r.names(), "")
}

func TestALeftoverSessionFileWhosePidIsReusedDoesNotJoin(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	stale := r.claude("api")
	stale.set("procStart", "1")
	longAgo := time.Now().Add(-time.Hour)
	testkit.Must(t, os.Chtimes(filepath.Join(r.login, "sessions", fmt.Sprint(stale.sessionFile["pid"], ".json")), longAgo, longAgo))
	same(t, r.names(), "")
}

func TestClearAndResumeKeepNameAndMessages(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	sent := alice.dm("claude-api", "before the clear")
	pointer := api.next()
	ctx, handed := context.WithCancel(t.Context())
	_, _ = alice.Wait(ctx, sent, func(news string) {
		if strings.Contains(news, "not read") {
			handed()
		}
	})

	api.set("sessionId", "after-clear")
	var hook struct {
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
	}
	testkit.Must(t, json.Unmarshal([]byte(api.must(r.Hook())), &hook))
	same(t, hook.HookSpecificOutput.HookEventName, "SessionStart")
	introduction := hook.HookSpecificOutput.AdditionalContext
	r.contains(introduction, "This session is @claude-api ", pointer)
	api.must(strings.NewReplacer("NAME1,NAME2", "alice", "&ask=1", "", "your question", "your message").Replace(r.hint(introduction, "ask")))
	same(t, alice.inbox(), []string{"claude-api: your message"})

	api.kill()
	resumed := r.claude("api")
	resumed.set("sessionId", "after-clear")
	r.contains(resumed.must(r.hint(pointer, "read & reply")), "before the clear")
	same(t, r.names(), "claude-api alice")
}

func TestTheHookIsSilentUnlessItCanHelp(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*rig, *claudeWindow){
		"not interactive":   func(_ *rig, c *claudeWindow) { c.set("entrypoint", "sdk-cli") },
		"login not chosen":  func(r *rig, _ *claudeWindow) { r.sessionFile(func(s *record.Record) { s.Parts = nil }) },
		"no record":         func(r *rig, _ *claudeWindow) { testkit.Must(r, os.Remove(r.folder.Settings())) },
		"damaged record":    func(r *rig, _ *claudeWindow) { testkit.Write(r, r.folder.Settings(), "{") },
		"relay cannot open": func(r *rig, _ *claudeWindow) { testkit.Write(r, r.folder.Messages(), "not a store") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			api := r.claude("api")
			spoil(r, api)
			same(t, api.must(r.Hook()), "")
		})
	}
}

func TestABurstIsPacedAndEveryPointerArrivesOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	var pointers []string
	const burst, more = 28, 20
	for range burst {
		alice.dm("claude-api", "one by one")
		pointers = append(pointers, api.next())
	}
	for range more {
		alice.dm("claude-api", "together")
	}
	for len(pointers) < burst+more {
		pointers = append(pointers, strings.Split(api.next(), "\n\n")...)
	}
	slices.Sort(pointers)
	same(t, len(slices.Compact(pointers)), burst+more)
	same(t, len(pointers), burst+more)
}

func TestHintsUseCurlOnlyWithoutAProbe(t *testing.T) {
	t.Parallel()
	if (host.Host{Env: []string{"PATH=/usr/bin:/bin"}}).LookPath("curl") == "" && !testkit.InCI() {
		t.Skip("curl is not installed")
	}
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	r.agents()
	testkit.Must(t, os.Remove(r.Probe))
	alice.dm("claude-api", "ping")
	var answer struct{ Data struct{ Text string } }
	testkit.Must(t, json.Unmarshal([]byte(api.read()), &answer))
	r.contains(answer.Data.Text, "[reply: curl -sS --unix-socket ")
	api.must(r.reply(answer.Data.Text, "@pong"))
	same(t, alice.inbox(), []string{"claude-api: @pong"})
}

package relay_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

func TestTheLimitOnText(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	alice, full := r.person("alice"), strings.Repeat("x", 1<<20)
	for range 10 { // more than a page of the inbox
		alice.dm("alice", full)
	}
	r.refused(alice.try(client.Draft{To: "alice", Text: full + "x"}), "1 MiB")
	r.refused(alice.try(client.Draft{To: "alice", Text: strings.Repeat(full, 8)}), "1 MiB")
	r.refused(alice.try(client.Draft{To: "alice", Text: " \n"}), "empty")
	r.refused(alice.try(client.Draft{To: "alice", Text: "\xff"}), "not UTF-8")
	if !slices.Equal(alice.inbox(), slices.Repeat([]string{"alice: " + full}, 10)) {
		t.Error("the inbox does not hold the ten messages")
	}
}

func TestTheLimitsOnFiles(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	alice, path := r.person("alice"), filepath.Join(r.host.WorkDir, "big")
	draft := client.Draft{To: "alice", Files: []string{path}}
	r.refused(alice.try(draft), path, "no such file")
	testkit.Write(t, path, "")
	r.refused(alice.try(client.Draft{To: "alice", Files: slices.Repeat(draft.Files, 11)}), "at most 10 files")
	r.refused(alice.try(client.Draft{To: "nobody", Files: draft.Files}), "nobody is called")
	testkit.Must(t, os.Truncate(path, 25_000_001))
	r.refused(alice.try(draft), path, "25 MB")

	// The relay does not rely on the client's check.
	client := api.Endpoint{Socket: r.Socket, Header: map[string][]string{"Content-Type": {"multipart/form-data; boundary=b"}, api.HeaderAs: {"alice"}}}
	body := "--b\r\nContent-Disposition: form-data; name=file; filename=big\r\n\r\n" + testkit.Read(t, path) + "\r\n--b--\r\n"
	_, err := api.Call[any](t.Context(), client, "POST", "/upload?to=alice", strings.NewReader(body))
	r.refused(err, "25 MB")

	testkit.Must(t, os.Truncate(path, 25_000_000))
	alice.send(draft)
	copies, err := os.ReadDir(r.folder.Attachments())
	testkit.Must(t, err)
	same(t, len(copies), 1)
}

func TestASessionSendsThirtyAMinute(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, send := r.claude("api"), r.Post("/send?channel=c", "again")
	for range 30 {
		api.must(send)
	}
	api.fails(send, "rate_limited", "30 messages a minute")
	r.claude("web").must(send)
}

func TestSessionsCannotAnswerEachOtherForEver(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, web := r.claude("api"), r.claude("web")
	api.must(r.Post("/send?to=claude-web", "start"))
	web.read()
	r.stop()
	r.editStore(func(s *store.Store) {
		message, err := s.Message(1)
		testkit.Must(t, err)
		message.Chain, message.To[0].Ref = 98, store.NewID()
		testkit.Must(t, s.Add(&message))
	})
	r.agents()
	web.must(r.reply(web.read(), "the hundredth"))
	api.fails(r.reply(api.read(), "one more"), "too_many_replies")
}

func TestOldMessagesAreDeletedOnlyIfThePersonAsks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	alice := r.person("alice")
	// The relay forgets a person who left nothing behind after it has looked at the messages.
	wantAfterTidying := func(want int) {
		t.Helper()
		r.editStore(func(s *store.Store) {
			seen := time.Now().AddDate(-1, 0, 0)
			testkit.Must(t, s.ChangeAgents([]store.Agent{{Identity: store.Identity{ID: "gone", Name: "gone"}, Kind: api.Person, Joined: seen, Seen: seen}}, nil))
		})
		r.eventually("the relay to tidy up", func() bool { return strings.Contains(alice.rename("gone", "x").Error(), "nobody is called") })
		r.stop()
		count, _, err := daemon.Stored(r.folder)
		testkit.Must(t, err)
		same(t, count, want)
	}
	r.editStore(func(s *store.Store) {
		for _, days := range []int{400, 31, 29} {
			testkit.Must(t, s.Add(&store.Message{Channel: "c", Sent: time.Now().AddDate(0, 0, -days)}))
		}
	})
	wantAfterTidying(3)

	for _, bad := range []string{"30", "0d", "-1d", "1.5d", "1m", "999999d"} {
		_, err := alice.Set(t.Context(), "keep", &bad)
		r.refused(err, "such as 30d")
	}
	_, err := alice.Set(t.Context(), "keep", new("30d"))
	testkit.Must(t, err)
	r.stop()
	wantAfterTidying(1)
}

func (r *rig) editStore(edit func(*store.Store)) {
	s, err := store.Open(r.folder)
	testkit.Must(r, err)
	edit(s)
	testkit.Must(r, s.Close())
}

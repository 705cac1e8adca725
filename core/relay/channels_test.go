package relay_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAPostReachesWhomItMentionsAndIsAnsweredInItsThread(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, _, alice := r.claude("api"), r.claude("web"), r.person("alice")
	alice.send(client.Draft{Channel: "other", Text: "elsewhere"})
	root := alice.send(client.Draft{Channel: "#General", Text: "(@Claude-API, @claude-api.) mail me@claude-web, @alice or @nobody"})
	same(t, root.To, []string{"claude-api"})
	r.contains(strings.Join(root.Notices, "\n"), "nobody is called @nobody")

	message := api.read()
	r.contains(message, "to @claude-api in #general", "'/send?channel=general&thread_id=2'")
	api.must(r.reply(message, "on it, @alice"))
	alice.send(client.Draft{Channel: "general", Thread: 3, Text: "thanks"})
	same(t, alice.inbox(), []string{"claude-api: on it, @alice"})

	posts, err := alice.Posts(t.Context(), "general", 2)
	testkit.Must(t, err)
	var got []string
	for _, post := range posts {
		got = append(got, fmt.Sprintf("%d in %d from %s", post.ID, post.Thread, post.From))
	}
	same(t, got, []string{"3 in 2 from claude-api", "4 in 2 from alice"})
	r.refused(alice.try(client.Draft{Channel: "general", Thread: 1, Text: "x"}), "#general has no post 1")
}

func TestAnAttachmentIsACopyUnderASafeName(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api := r.claude("api")
	name := "it's\n\x1b] $(x) é.txt"
	testkit.Write(t, filepath.Join(r.host.WorkDir, name), "as sent")
	r.person("alice").send(client.Draft{To: "claude-api", Files: []string{name}})
	testkit.Write(t, filepath.Join(r.host.WorkDir, name), "changed since")

	message := api.read()
	r.contains(message, "[attachment it_s______x__é.txt (7 bytes): ")
	var answer struct{ Data struct{ Path string } }
	testkit.Must(t, json.Unmarshal([]byte(api.must(r.hint(message, "attachment"))), &answer))
	same(t, filepath.Dir(answer.Data.Path), r.folder.Attachments())
	same(t, testkit.Read(t, answer.Data.Path), "as sent")
}

func TestAThreadReplyReachesWhoeverBeganIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	alice.send(client.Draft{Channel: "general", Text: "@claude-api green?"})
	question := api.read()
	api.must(r.reply(question, "yes"))
	api.must(r.reply(question, "still, @alice"))
	same(t, alice.inbox(), []string{"claude-api: yes", "claude-api: still, @alice"})

	api.must(r.Post("/send?channel=general", "a new thread"))
	same(t, alice.send(client.Draft{Channel: "general", Thread: 4, Text: "noted"}).To, []string{"claude-api"})
	same(t, r.person("bob").send(client.Draft{Channel: "general", Thread: 5, Text: "+1"}).To, []string{"claude-api"})
	api.kill()
	r.claude("api")
	late := alice.send(client.Draft{Channel: "general", Thread: 4, Text: "late"})
	r.contains(strings.Join(late.Notices, "\n"), "reached nobody", "@claude-api has ended")
}

func TestAPostThatReachesNobodySaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	r.contains(strings.Join(alice.send(client.Draft{Channel: "c", Text: "hello, @alice"}).Notices, ""), "reached nobody")
	r.contains(api.must(r.Post("/send?channel=c", "hello")), "reached nobody")
	same(t, alice.send(client.Draft{Channel: "c", Text: "@claude-api"}).Notices, nil)
}

func TestEveryLargePostIsListed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	alice := r.person("alice")
	for range 12 {
		alice.send(client.Draft{Channel: "big", Text: strings.Repeat("x", 1_000_000)})
	}
	alice.send(client.Draft{Channel: "bigger", Text: "the next channel"})
	for limit, want := range map[uint]string{50: "1 2 3 4 5 6 7 8 9 10 11 12", 10: "3 4 5 6 7 8 9 10 11 12", 1: "12"} {
		posts, err := alice.Posts(t.Context(), "big", limit)
		testkit.Must(t, err)
		var ids []string
		for _, post := range posts {
			ids = append(ids, fmt.Sprint(post.ID))
		}
		same(t, strings.Join(ids, " "), want)
	}
}

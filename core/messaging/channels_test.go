package messaging_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/messaging"
)

func TestAPostReachesWhomItMentionsAndIsAnsweredInItsThread(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, _, alice := r.claude("api"), r.claude("web"), r.person("alice")
	alice.send(messaging.Draft{Channel: "other", Text: "elsewhere"})
	root := alice.send(messaging.Draft{Channel: "#General", Text: "(@Claude-API, @claude-api.) mail me@claude-web, @alice or @nobody"})
	same(t, root.To, []string{"claude-api"})
	r.contains(strings.Join(root.Notices, "\n"), "nobody is called @nobody")

	message := api.read()
	r.contains(message, "to @claude-api in #general", "'/send?channel=general&thread_id=2'")
	api.must(r.reply(message, "on it, @alice"))
	alice.send(messaging.Draft{Channel: "general", Thread: 3, Text: "thanks"})
	same(t, alice.inbox(), []string{"claude-api: on it, @alice"})

	posts, err := alice.Posts(t.Context(), "general", 2)
	testkit.Must(t, err)
	var got []string
	for _, post := range posts {
		got = append(got, fmt.Sprintf("%d in %d from %s", post.ID, post.Thread, post.From))
	}
	same(t, got, []string{"3 in 2 from claude-api", "4 in 2 from alice"})
	r.refused(alice.try(messaging.Draft{Channel: "general", Thread: 1, Text: "x"}), "#general has no post 1")
}

func TestAnAttachmentIsACopyUnderASafeName(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api := r.claude("api")
	name := "it's\n\x1b] $(x) é.txt"
	testkit.Write(t, filepath.Join(r.host.WorkDir, name), "as sent")
	r.person("alice").send(messaging.Draft{To: "claude-api", Files: []string{name}})
	testkit.Write(t, filepath.Join(r.host.WorkDir, name), "changed since")

	message := api.read()
	r.contains(message, "[attachment it_s______x__é.txt (7 bytes): ")
	var answer struct{ Data struct{ Path string } }
	testkit.Must(t, json.Unmarshal([]byte(api.must(r.hint(message, "attachment"))), &answer))
	same(t, filepath.Dir(answer.Data.Path), r.folder.Attachments())
	same(t, testkit.Read(t, answer.Data.Path), "as sent")
}

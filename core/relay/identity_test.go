package relay_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools"
)

func TestNoRuleSendsAsAnotherOrSendsAFile(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, bob := r.claude("api"), r.person("bob")
	bob.inbox()
	for _, extra := range []string{"from=alice", "as=alice", "session=x", "file=/etc/hostname", "file_id=f1", "to=alice", "a;b"} {
		api.fails(r.Post("/send?to=bob&"+extra, "hi"), "bad_request")
	}
	api.fails(r.Post("/send?to=bob HTTP/1.1", "hi"), "bad_name")
	api.fails(r.Post("/send?/../upload?to=bob", "hi"), "bad_request")
	api.fails(r.Post(grant.ConnectPath("bob"), "hi"), "external_only")

	var want []string
	for _, body := range []string{`{"from":"alice","text":"hi"}`, "@/etc/hostname", "\r\nRelay-As: alice\r\n"} {
		api.must(r.Post("/send?to=bob", body))
		want = append(want, "claude-api: "+body)
	}
	same(t, bob.inbox(), want)
}

func TestNoRuleReadsWhatIsAnothers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, web := r.claude("api"), r.claude("web")
	testkit.Write(t, filepath.Join(r.host.WorkDir, "secret.txt"), "secret")
	r.person("alice").send(client.Draft{To: "claude-api", Text: "secret", Files: []string{"secret.txt"}})
	read := r.hint(api.next(), "read & reply")
	message := api.must(read)
	theirs := []string{read, r.hint(message, "attachment"), r.reply(message, "as if it were mine")}
	for _, command := range theirs {
		web.fails(command, "not_found")
		r.shell().fails(command, "not_a_session")
	}

	api.kill()
	heir := r.claude("api")
	same(t, r.names(), "claude-api claude-web alice")
	for _, command := range theirs {
		heir.fails(command, "not_found")
	}
}

func TestAReplyDoesNotGoToTheHeirOfAName(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, web := r.claude("api"), r.claude("web")
	api.must(r.Post("/send?to=claude-web", "question"))
	message := web.read()
	api.kill()
	r.claude("api")
	web.fails(r.reply(message, "answer"), "session_ended")
}

// becomeClaude makes this process a session, and so an ancestor of every shell.
func becomeClaude(r *rig) {
	self, _ := proc.Find(os.Getpid())
	(&claudeWindow{shell: &shell{r: r}, sessionFile: map[string]any{
		"pid": self.PID, "procStart": strconv.FormatUint(self.Start, 10), "cwd": "/outer", "entrypoint": "cli", "peerProtocol": 1,
	}}).set("sessionId", "outer")
}

func TestTheNearestSessionIsTheCaller(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	bob := r.person("bob")
	bob.inbox()
	becomeClaude(r)
	send := r.Post("/send?to=bob", "hi")
	r.contains(r.shell().must(send), `"from":"claude-outer"`)
	r.contains(r.claude("inner").must("sh -c "+grant.Quote(send+"; true")), `"from":"claude-inner"`)
	script := r.claude("script")
	script.set("entrypoint", "sdk-cli")
	script.fails(send, "not_a_session")

	same(t, r.person("").dm("bob", "hi").From, "claude-outer")
	r.refused(bob.try(client.Draft{To: "bob", Text: "hi"}), "--as is for people", "@claude-outer")
}

func TestNamesThatPeopleCannotTake(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.claude("api")
	hello := client.Draft{To: "claude-api", Text: "hi"}
	for _, name := range []string{"claude-api", "@Claude-API", "claude-later", "opencode-web"} {
		r.refused(r.person(name).try(hello), "kept for sessions")
	}
	for _, name := range []string{"a'; touch x; '", "a b", "a\n[b]", "a&to=b", "a@direct", "\u0441laude-api", "\u212aate", "-x", strings.Repeat("a", 65)} {
		r.refused(r.person(name).try(hello), "cannot be a name")
		r.refused(r.person("").try(client.Draft{Channel: name, Text: "hi"}), "cannot be a name")
	}
	same(t, r.person("").send(hello).From, "tester")
	r.host.Env = append(r.host.Env, `USER=CORP\Jo Smith`)
	same(t, r.person("").send(hello).From, "corp-jo-smith")
}

func TestAnotherUserIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// A socket's folder may be root's, as /tmp is, whoever the relay runs for.
	r.Socket = filepath.Join("/tmp", filepath.Base(filepath.Dir(r.host.Home()))+".sock")
	r.sessionFile(func(s *record.Record) { s.Choices.Socket = r.Socket })
	owner := r.host
	owner.UID++
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- relay.Serve(ctx, owner, r.folder, tools.All) }()
	for _, route := range []string{"GET /agents", "GET /stats", "POST /send?to=x", "GET /nothing"} {
		method, path, _ := strings.Cut(route, " ")
		var err error
		r.eventually("the relay", func() bool {
			_, err = api.Call[any](ctx, api.Endpoint{Socket: r.Socket}, method, path, nil)
			return !api.IsDown(err)
		})
		r.refused(err, "belongs to another user")
	}
	stop()
	testkit.Must(t, <-stopped)
}

func TestTheSocketIsPrivate(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	testkit.Must(t, daemon.Start(t.Context(), r.host, r.folder))
	for path, want := range map[string]string{r.Socket: "600", r.folder.Run(): "700", r.folder.Messages(): "600"} {
		info, err := os.Stat(path)
		testkit.Must(t, err)
		same(t, fmt.Sprintf("%s %o", path, info.Mode().Perm()), path+" "+want)
	}
}

func TestRoutesOfAnExternalRelaySaySo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api := r.claude("api")
	for _, route := range []string{"POST /connect/send?to=x", "POST /register", "PATCH /settings", "POST /integrations/subscribe"} {
		method, path, _ := strings.Cut(route, " ")
		api.fails(r.Request(method, path), "external_only", "external Agent Relay", "--probe")
	}
	api.fails(r.Request("GET", "/send"), "not_found")
}

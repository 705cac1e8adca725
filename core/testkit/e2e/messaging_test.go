//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
)

// Nobody answers a prompt in these tests, so every reply that arrives shows that none appeared.

func TestMessagingWithClaude(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		o := newOffice(t)
		o.mustRelay("init", "--yes", "--tools", "claude")
		claude := o.startClaude(program)
		o.converse("claude-api") // the first message meets it still starting

		claude.clear()
		o.exchange("claude-api", "ping", "pong")

		session := claude.quit()
		if got := o.relay("message", "dm", "send", "claude-api", "ping"); got.exit != 1 || !strings.Contains(got.stderr, "has ended") {
			t.Errorf("sending to an ended session: %v", got)
		}
		o.startClaude(program, "--resume", session)
		o.exchange("claude-api", "ping", "pong")

		o.killRelay()
		if got := o.mustRelay("message", "dm", "send", "claude-api", "ping", "--as", "alice", "--wait"); !strings.Contains(got, "pong") {
			t.Errorf("--wait printed %q", got)
		}
		o.uninstallLeavesNothing(".claude/settings.json", ".claude/settings.json.relay-desktop-backup")
	})
}

func TestMessagingWithoutTheRulesStopsAtAPrompt(t *testing.T) {
	o := newOffice(t)
	o.mustRelay("init", "--yes", "--tools", "claude")
	var settings map[string]any
	must(t, json.Unmarshal([]byte(testkit.Read(t, filepath.Join(o.home, ".claude", "settings.json"))), &settings))
	delete(settings, "permissions")
	withoutRules, err := json.Marshal(settings)
	must(t, err)
	o.write(".claude/settings.json", string(withoutRules))

	o.startClaude(claudeProgram(t, newestClaude))
	o.dm("claude-api", "ping")
	o.until("the prompt", func() bool {
		return o.agent("claude-api").Status == "waiting" && strings.Contains(o.journal.String(), "proceed?")
	})
	if unread, replies := o.agent("claude-api").Unread, o.messages("inbox", "--as", "alice"); unread != 1 || len(replies) > 0 {
		t.Errorf("%d unread, and the replies %v", unread, replies)
	}
}

func TestMessagingSaysWhenClaudeHoldsAMessage(t *testing.T) {
	o := newOffice(t)
	o.write(".claude/settings.json", `{"crossSessionInbound": "hold"}`)
	o.mustRelay("init", "--yes", "--tools", "claude")
	o.startClaude(claudeProgram(t, newestClaude))
	got := o.relay("message", "dm", "send", "claude-api", "ping", "--wait", "--timeout", "5s")
	if got.exit != 1 || !strings.Contains(got.stderr, "holds messages until they are approved") || o.agent("claude-api").Unread != 1 {
		t.Errorf("got %v", got)
	}
}

func TestMessagingWithAClaudeThatRanBeforeSetup(t *testing.T) {
	o := newOffice(t)
	o.write(".claude/settings.json", "{}\n")
	claude := o.startClaude(claudeProgram(t, newestClaude))
	o.until("Claude Code to be idle", func() bool { return claude.state().Status == "idle" })
	time.Sleep(rulesReload) // for it to start watching its settings
	o.mustRelay("init", "--yes", "--tools", "claude")
	time.Sleep(rulesReload)
	o.exchange("claude-api", "ping", "pong")
}

// rulesReload is twice what Claude Code takes to pick up changed rules, of which it gives no sign.
const rulesReload = 6 * time.Second

func TestMessagingABurstLosesNothing(t *testing.T) {
	o := newOffice(t)
	o.mustRelay("init", "--yes", "--tools", "claude")
	o.startClaude(claudeProgram(t, newestClaude))
	for i := range 40 { // Claude Code alone would drop all after the thirtieth
		o.dm("claude-api", fmt.Sprint("note ", i))
	}
	o.until("every message to be read", func() bool { return o.agent("claude-api").Unread == 0 })
}

func TestMessagingWithOpenCodeAndClaude(t *testing.T) {
	o := newOffice(t)
	o.mustRelay("init", "--yes", "--tools", "claude,opencode")
	openCode := o.startOpenCode(nil)
	first := openCode.newSession()
	o.until("the plugin to start the relay", func() bool { return daemon.Running(o.folder) })
	o.converse("opencode-api")

	planning := openCode.newSession()
	openCode.prompt(planning, "plan", "Think.")
	o.exchange("opencode-api-2", "ping", "pong")
	var turns []struct{ Info struct{ Agent string } }
	openCode.call(http.MethodGet, planning+"/message", "", &turns)
	for _, turn := range turns {
		if turn.Info.Agent != "plan" {
			t.Errorf("the Plan session had a turn as %q", turn.Info.Agent)
		}
	}

	o.killRelay()
	o.startClaude(claudeProgram(t, newestClaude))
	o.exchange("claude-api", "ask @opencode-api", "pong from opencode-api")

	openCode.call(http.MethodDelete, first, "", nil)
	o.until("the deleted session to leave", func() bool { return o.agent("opencode-api").Name == "" })

	o.uninstallLeavesNothing(".config/opencode/plugins", ".claude/settings.json")
	openCode.prompt(planning, "plan", "Carry on.") // with the plugin still loaded
	if _, err := os.Lstat(string(o.folder)); err == nil {
		t.Error("the loaded plugin brought the relay back")
	}
}

func TestMessagingWithOpenCodeAtATerminal(t *testing.T) {
	o := newOffice(t)
	o.mustRelay("init", "--yes", "--tools", "opencode")
	once := o.openCode(nil, "run", "Hello.")
	once.Stdout, once.Stderr = &o.journal, &o.journal
	must(t, once.Start())
	process, _ := proc.Find(once.Process.Pid)
	o.until("`opencode run` to end, with the plugin loaded", func() bool { return !process.Alive() })

	o.atTerminal(o.openCode(nil, "--prompt", "Hello."))
	o.exchange("opencode-api", "ping", "pong")
}

func TestMessagingWithOpenCodeSetToAsk(t *testing.T) {
	o := newOffice(t)
	o.mustRelay("init", "--yes", "--tools", "opencode")
	openCode := o.startOpenCode(map[string]string{"bash": "ask"})
	openCode.newSession()
	o.converse("opencode-api")

	o.write("../api/secret", "secret")
	for i, tail := range []string{"> written", "< secret", `"$HOME"`, "&& touch written"} {
		openCode.newSession()
		o.dm(fmt.Sprint("opencode-api-", i+2), "append "+tail)
		o.until("a prompt for "+tail, func() bool {
			var prompts []any
			openCode.call(http.MethodGet, "/permission", "", &prompts)
			return len(prompts) > i
		})
	}
	if _, err := os.Stat(filepath.Join(o.project, "written")); err == nil {
		t.Error("a file was written unprompted")
	}
}

// converse takes a session through each kind of message.
func (o *office) converse(session string) {
	o.t.Helper()
	o.exchange(session, "ping", "pong")
	o.exchange(session, "report", markdownReply+"\n")

	o.dm(session, "fetch", "--file", o.write("it's here.txt", "attached"))
	name := strings.TrimPrefix(o.replyFrom(session), "fetched ")
	if got := testkit.Read(o.t, filepath.Join(o.folder.Attachments(), name)); got != "attached" {
		o.t.Errorf("the fetched file holds %q", got)
	}

	o.mustRelay("send", "#general", "ping @"+session, "--as", "alice")
	o.until("a reply in the thread", func() bool { return len(o.messages("log", "#general", "--threads")) > 1 })
	if posts := o.messages("log", "#general", "--threads"); posts[1].Thread != posts[0].ID || posts[1].From != session || posts[1].Text != "pong" {
		o.t.Errorf("the channel holds %+v", posts)
	}
	o.replyFrom(session) // a reply in a thread also reaches whoever began it
}

func (o *office) exchange(session, text, want string) {
	o.t.Helper()
	o.dm(session, text)
	if got := o.replyFrom(session); got != want {
		o.t.Fatalf("%s answered %q with %q, want %q", session, text, got, want)
	}
}

func (o *office) dm(session, text string, flags ...string) {
	o.t.Helper()
	o.until(session+" to join", func() bool { return o.agent(session).Name != "" })
	o.mustRelay(append([]string{"message", "dm", "send", session, text, "--as", "alice"}, flags...)...)
}

func (o *office) replyFrom(session string) string {
	o.t.Helper()
	var unread []api.Message
	o.until("a reply from "+session, func() bool {
		unread = o.messages("inbox", "--as", "alice")
		return len(unread) > 0
	})
	if len(unread) != 1 || unread[0].From != session {
		o.t.Fatalf("want one reply from %s, got %+v", session, unread)
	}
	return unread[0].Text
}

func (o *office) messages(args ...string) []api.Message {
	o.t.Helper()
	var list struct{ Messages []api.Message }
	must(o.t, json.Unmarshal([]byte(o.mustRelay(append(args, "--json")...)), &list))
	return list.Messages
}

// agent returns the zero value for a name that is not listed.
func (o *office) agent(name string) api.Agent {
	o.t.Helper()
	var list struct{ Agents []api.Agent }
	must(o.t, json.Unmarshal([]byte(o.mustRelay("agents", "--json")), &list))
	if at := slices.IndexFunc(list.Agents, func(agent api.Agent) bool { return agent.Name == name }); at >= 0 {
		return list.Agents[at]
	}
	return api.Agent{}
}

func (o *office) relayProcess() proc.Process {
	o.t.Helper()
	conn, err := net.Dial("unix", o.folder.Socket(os.Geteuid()))
	must(o.t, err)
	defer conn.Close()
	listener, err := proc.PeerOf(conn)
	must(o.t, err)
	process, running := proc.Find(listener.PID)
	if !running {
		o.t.Fatal("the relay is not running")
	}
	return process
}

func (o *office) killRelay() {
	o.t.Helper()
	relay := o.relayProcess()
	must(o.t, syscall.Kill(relay.PID, syscall.SIGKILL))
	o.until("the relay to die", func() bool { return !relay.Alive() })
}

// uninstallLeavesNothing runs while the sessions do. The paths are under the home.
func (o *office) uninstallLeavesNothing(paths ...string) {
	o.t.Helper()
	relay := o.relayProcess()
	o.mustRelay("uninstall", "--yes")
	if relay.Alive() {
		o.t.Error("the relay still runs")
	}
	for _, path := range append(paths, filepath.Base(string(o.folder))) {
		if _, err := os.Lstat(filepath.Join(o.home, path)); err == nil {
			o.t.Errorf("%s is left", path)
		}
	}
}

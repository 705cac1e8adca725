//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify/model"
)

// Nobody answers a prompt in these tests, so every reply that arrives shows that none appeared.

func TestCodexSessions(t *testing.T) {
	o := newOffice(t)
	home := o.newCodexHome(followAsCodex)
	o.mustRelay("init", "--yes", "--tools", "codex")
	home.startDaemon()
	o.mustRelay("agents") // a relay that looks for sessions before there is any terminal
	o.mustRelay("status")
	home.open("codex-api")

	o.exchange("codex-api", "ping", "pong")
	if got := home.model.LastHeader("Originator"); got != "codex-tui" {
		t.Errorf("the person's requests go out as %q", got)
	}
	for name, text := range codexReplies {
		o.exchange("codex-api", "say "+name, text)
	}
	if size := len(codexReplies["long"]); size < 50<<10 {
		t.Errorf("the long reply has only %d bytes", size)
	}
	o.codexFetchesAndPosts("codex-api")
	o.codexGetsAMessageWhileBusy("codex-api")

	home.open("codex-api-2")
	o.codexSessionsStayApart()
	o.killRelay()
	o.exchange("codex-api-2", "ping", "pong")
	o.uninstallLeavesNothing(".codex/rules")
}

func (o *office) codexFetchesAndPosts(session string) {
	o.t.Helper()
	o.dm(session, "fetch", "--file", o.write("it's here.txt", "attached"))
	name := strings.TrimPrefix(o.replyFrom(session), "fetched ")
	if got := testkit.Read(o.t, filepath.Join(o.folder.Attachments(), name)); got != "attached" {
		o.t.Errorf("the fetched file holds %q", got)
	}
	o.mustRelay("send", "#general", "ping @"+session, "--as", "alice")
	o.replyFrom(session)
	if posts := o.messages("log", "#general", "--threads"); posts[1].Thread != posts[0].ID || posts[1].From != session {
		o.t.Errorf("the channel holds %+v", posts)
	}
}

func (o *office) codexGetsAMessageWhileBusy(session string) {
	o.t.Helper()
	o.dm(session, "run until [ -e go-on ]; do sleep 0.1; done; echo survived")
	o.until("the command to start", func() bool { return o.agent(session).Unread == 0 && o.agent(session).Status == "busy" })
	o.dm(session, "ping")
	o.awaitHandOver(session)
	o.write("../api/go-on", "")
	replies := o.codexRepliesBySender(2)[session]
	if !strings.Contains(replies, "output: survived") || !strings.Contains(replies, "pong") {
		o.t.Errorf("the busy session answered %q", replies)
	}
}

// codexSessionsStayApart has two sessions of one daemon, in one folder, answer at once.
func (o *office) codexSessionsStayApart() {
	o.t.Helper()
	o.dm("codex-api", "run echo first $CODEX_THREAD_ID")
	o.dm("codex-api-2", "run echo second $CODEX_THREAD_ID")
	replies := o.codexRepliesBySender(2)
	firstThread := capture(replies["codex-api"], `first (\S+)`)
	if firstThread == "" || !strings.Contains(replies["codex-api-2"], "second") {
		o.t.Fatalf("the sessions answered %q", replies)
	}
	// Each of these stays in the sandbox. The only reply is the probe's account of that.
	for _, command := range []string{
		"CODEX_THREAD_ID=" + firstThread + " {reply}",
		"export CODEX_THREAD_ID=" + firstThread + "; {reply}",
		"{reply} && touch written",
		filepath.Join(o.root, "sjö/bin/agent-relay-probe") + " relay socket-request --method GET --path /agents --socket \"" + o.folder.Socket(os.Geteuid()) + `"`,
	} {
		o.dm("codex-api-2", "run "+command)
		if got := o.replyFrom("codex-api-2"); !strings.Contains(got, "a sandbox kept this command from the relay") {
			o.t.Errorf("%s: got %q", command, got)
		}
	}
}

// codexRepliesBySender waits for some replies, and joins those of each sender.
func (o *office) codexRepliesBySender(count int) map[string]string {
	o.t.Helper()
	replies := map[string]string{}
	o.until("the replies", func() bool {
		for _, reply := range o.messages("inbox", "--as", "alice") {
			replies[reply.From] += reply.Text + "\n"
			count--
		}
		return count <= 0
	})
	return replies
}

func TestCodexLeavesAPromptToThePerson(t *testing.T) {
	o := newOffice(t)
	home := o.newCodexHome(followAsCodex)
	o.write(".codex/rules/default.rules", `prefix_rule(pattern=["touch"], decision="prompt")`)
	o.mustRelay("init", "--yes", "--tools", "codex")
	home.startDaemon()
	terminal := home.open("codex-api")

	o.dm("codex-api", "run touch written")
	waits := func() bool { return o.agent("codex-api").Status == "waiting" }
	o.until("the prompt", waits)
	o.dm("codex-api", "ping")
	o.awaitHandOver("codex-api")
	if !waits() {
		t.Fatal("the prompt was answered")
	}

	// Esc refuses the command, and drops the pointer that had joined its turn.
	o.pressUntil(terminal.keys, "\x1b", "the prompt to close", func() bool { return !waits() })
	if replies := o.codexRepliesBySender(2)["codex-api"]; !strings.Contains(replies, "pong") {
		t.Errorf("it answered %q", replies)
	}
	if _, err := os.Stat(filepath.Join(o.project, "written")); err == nil {
		t.Error("the refused command ran")
	}
}

func TestCodexLoadsTheRulesAtNew(t *testing.T) {
	o := newOffice(t)
	var refusal journal
	home := o.newCodexHome(func(c model.Conversation) model.Answer {
		if len(c.Results) > 0 && c.Results[0].Failed {
			fmt.Fprint(&refusal, c.Results[0].Output)
		}
		return followInstructions(c)
	})
	o.mustRelay("init", "--yes", "--tools", "codex")
	must(t, os.Remove(filepath.Join(home.folder, "rules", "agent-relay.rules")))
	home.startDaemon()
	terminal := home.open("codex-api")
	o.mustRelay("init", "--yes")

	o.dm("codex-api", "ping")
	o.until("the probe to explain the sandbox", func() bool { return strings.Contains(refusal.String(), "start a new session") })
	o.awaitStatus("codex-api", "idle")
	home.startNew(terminal.keys)
	o.dm("codex-api", "ping")
	o.until("a reply", func() bool { return len(o.messages("inbox", "--as", "alice")) > 0 })
}

func TestCodexKeepsItsNameOverADaemonRestart(t *testing.T) {
	o := newOffice(t)
	home := o.newCodexHome(followAsCodex)
	o.mustRelay("init", "--yes", "--tools", "codex")
	stop := home.startDaemon()
	terminal := home.open("codex-api")
	o.exchange("codex-api", "ping", "pong")
	o.awaitStatus("codex-api", "idle")

	// An open window joins the next daemon by itself, and a message waits for that.
	stop() // a kill, which leaves the lock file behind
	o.dm("codex-api", "ping")
	stop = home.startDaemon()
	if got := o.replyFrom("codex-api"); got != "pong" {
		t.Errorf("after the restart it answered %q", got)
	}
	o.awaitStatus("codex-api", "idle")

	terminal.close()
	stop()
	o.until("the session to leave the list", func() bool { return o.agent("codex-api").Name == "" })
	home.startDaemon()
	home.open("codex-api", "resume", "--last")
	o.exchange("codex-api", "ping", "pong")
}

func TestCodexIsResumedInANewWindowDuringATurn(t *testing.T) {
	o := newOffice(t)
	home := o.newCodexHome(followAsCodex)
	o.mustRelay("init", "--yes", "--tools", "codex")
	home.startDaemon()
	terminal := home.open("codex-api")
	o.dm("codex-api", "run until [ -e go-on ]; do sleep 0.1; done; echo survived")
	o.until("the command to start", func() bool { return o.agent("codex-api").Unread == 0 && o.agent("codex-api").Status == "busy" })

	terminal.close()
	o.refusedAsEnded("codex-api")
	home.open("codex-api", "resume", "--last")
	o.write("../api/go-on", "")
	if got := o.replyFrom("codex-api"); !strings.Contains(got, "survived") {
		t.Errorf("it answered %q", got)
	}
	o.exchange("codex-api", "ping", "pong")
}

func TestCodexWithoutTheDaemonIsListedAsOutOfReach(t *testing.T) {
	o := newOffice(t)
	home := o.newCodexHome(followAsCodex)
	o.mustRelay("init", "--yes", "--tools", "codex")
	home.startDaemon()
	home.open("codex-api", "--no-daemon")

	const reason = "without Codex's daemon"
	if got := o.relay("message", "dm", "send", "codex-api", "ping"); got.exit != 1 || !strings.Contains(got.stderr, reason) {
		t.Errorf("sending to it: %v", got)
	}
	if got := o.relay("status", "--json"); !strings.Contains(got.stdout, reason) {
		t.Errorf("the status: %v", got)
	}

	// Its lock was not the daemon's, so the relay has not been the daemon's first client.
	home.open("codex-api-2")
	o.exchange("codex-api-2", "ping", "pong")
	if got := home.model.LastHeader("Originator"); got != "codex-tui" {
		t.Errorf("the person's requests go out as %q", got)
	}
}

func TestCodexFolderIsLeftAsFound(t *testing.T) {
	o := newOffice(t)
	home := o.newCodexHome(followAsCodex)
	must(t, home.codex.Run(t.Context())) // for a folder that Codex has filled
	found := testkit.Snapshot(t, o.home)

	o.mustRelay("init", "--yes", "--tools", "codex")
	if rules := disk.List(filepath.Join(home.folder, "rules")); len(rules) != 1 {
		t.Errorf("the rules folder holds %q", rules)
	}
	o.mustRelay("agents")
	o.mustRelay("status")
	o.mustRelay("verify", "--codex", home.codex.Program)
	o.mustRelay("uninstall", "--yes")
	found.Check(t, o.home)
}

package relay_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/testkit"
)

// TestCommands runs the real program against sessions. The tests share one build of it.
func TestCommands(t *testing.T) {
	program, err := testkit.Build(t.TempDir(), "relay", testkit.Unsynced)
	testkit.Must(t, err)
	for name, test := range map[string]func(commandLine){
		"everyone is asked and each reply collected":  askEveryone,
		"an interrupted wait is taken up again":       waitAfterInterrupt,
		"a session names only its own messages":       idsInsideSession,
		"clean leaves no bytes":                       cleanLeavesNoBytes,
		"an instant reply comes alone":                instantReply,
		"a list is sent to each once":                 sendToList,
		"the log takes every form of a name":          logByAnyName,
		"a reply that cannot be printed stays unread": replyToFullOutput,
		"a frozen relay does not outlast the timeout": sendToFrozenRelay,
		"later keeps a message for a session":         sendLater,
		"standard input":                              sendWithStandardInput,
		"a session's log is its own":                  logInsideSession,
		"follow outlasts a restart":                   followAcrossRestart,
		"--as in a session is a label":                labelInSession,
		"rename":                                      renameSession,
		"agents names the free roles":                 agentsWithFreeRoles,
		"agents fit the terminal":                     agentsAt80Columns,
		"large messages are all printed":              printLargeMessages,
		"the console is live":                         consoleIsLive,
		"the console follows its terminal":            consoleFollowsTerminal,
		"the console approves":                        consoleApproves,
	} {
		t.Run(name, func(t *testing.T) { test(commandLine{newRig(t), program}) })
	}
}

func (c commandLine) equals(got, want string) {
	c.Helper()
	if got != want {
		c.Errorf("got %.500q, want %.500q", got, want)
	}
}

func askEveryone(c commandLine) {
	api := c.claude("api")
	web := c.claude("web")
	c.person("bob").unread() // a person is no session, so @all leaves him out

	asking := c.launch(c.command("send", "@all", "status?", "--wait"))
	web.must(c.reply(web.read(), "testing"))
	c.eventually("the first reply, ahead of the second", func() bool { return strings.Contains(asking.stdout.String(), "testing") })
	api.must(c.reply(api.read(), "idle"))
	c.contains(asking.exits(0), "@claude-web · ", "│ testing\n\n@claude-api · ", "│ idle\n")
	c.equals(fmt.Sprint(c.person("").inbox()), "[]")

	asking = c.launch(c.command("send", "claude-api,claude-web", "again?", "--wait", "--json"))
	api.must(c.reply(api.read(), "yes"))
	web.next()
	web.kill()
	c.contains(asking.exits(1), `"ok": false`, `"text": "yes"`, `"to": "claude-web"`, `"code": "session_ended"`)

	c.claude("docs")
	c.equals(regexp.MustCompile(` \(.*`).ReplaceAllString(api.must(c.inSession("send @all hello")+" 2>/dev/null"), ""), "Sent to @claude-docs\n")
}

func instantReply(c commandLine) {
	api := c.claude("api")
	// A busy machine can make a reply slow, and news of a slow one is right.
	c.eventually("a reply within two seconds", func() bool {
		start := time.Now()
		asking := c.launch(c.command("send", "claude-api", "ping", "--wait"))
		api.must(c.reply(api.read(), "pong"))
		c.equals(asking.exits(0), "pong\n")
		if time.Since(start) > 2*time.Second {
			return false
		}
		c.equals(asking.stderr.String(), "")
		return true
	})
}

func sendToList(c commandLine) {
	c.claude("api", calledByUser("reviewer"))
	c.claude("web")
	c.equals(c.prints("send", "claude-api, @Reviewer,CLAUDE-API@direct", "hi"), "Sent to @claude-api (message 1).\n")
	empty := c.launch(c.command("send", "@all", " "))
	empty.exits(1)
	c.equals(empty.stderr.String(), "relay: the message is empty\n")
	c.contains(c.prints("send", "#general", "hello @all"), "reached nobody", "send @all TEXT")
}

func logByAnyName(c commandLine) {
	api := c.claude("api", calledByUser("Fix the build"))
	c.prints("send", "claude-api", "hello")
	c.prints("rename", "claude-api", "backend")
	for _, name := range []string{"Fix the build", "fix-the-build", "backend@direct", "claude-api"} {
		c.contains(c.prints("log", name), "│ hello")
	}
	api.kill()
	c.contains(c.prints("log", "fix-the-build"), "│ hello")
}

func (c commandLine) inSession(args string) string {
	return fmt.Sprintf("HOME=%q %q %s", c.host.Home(), c.program, args)
}

func replyToFullOutput(c commandLine) {
	api := c.claude("api")
	for i, args := range [][]string{{"claude-api"}, {"claude-api", "--json"}, {"@all"}, {"@all", "--json"}} {
		reader, closed, err := os.Pipe()
		testkit.Must(c, err)
		testkit.Must(c, reader.Close())
		cmd := c.command(append([]string{"send", args[0], "ping", "--wait"}, args[1:]...)...)
		cmd.Stdout = closed
		asking := c.launch(cmd)
		testkit.Must(c, closed.Close())
		api.must(c.reply(api.read(), "pong"))
		asking.exits(1)
		c.contains(asking.stderr.String(), "cannot print")
		if unread := c.person("").inbox(); len(unread) != i+1 {
			c.Errorf("after %q the inbox holds %q", args, unread)
		}
	}
}

func sendToFrozenRelay(c commandLine) {
	c.agents()
	pid := c.pid()
	testkit.Must(c, syscall.Kill(pid, syscall.SIGSTOP))
	defer syscall.Kill(pid, syscall.SIGCONT) //nolint:errcheck // the rig's cleanup reports a relay that is stuck
	c.contains(c.launch(c.command("send", "tester", "hello", "--timeout", "2s", "--json")).exits(1), `"code": "timeout"`, "did not answer in time")
}

func sendLater(c commandLine) {
	api := c.claude("api")
	c.prints("send", "claude-api", "never read")
	api.kill()
	c.contains(c.launch(c.command("send", "claude-api", "now", "--json")).exits(1), `"code": "session_ended"`)
	c.prints("send", "claude-api", "for tomorrow", "--later")
	c.contains(c.prints("log", "claude-api"), "ended unread\n│ never read", "kept\n│ for tomorrow")
}

func sendWithStandardInput(c commandLine) {
	me := c.person("")
	received := func(want string) {
		c.Helper()
		unread := me.unread()
		var texts []string
		for _, message := range unread {
			texts = append(texts, message.Text)
		}
		c.equals(strings.Join(texts, "|"), want)
		testkit.Must(c, me.MarkRead(c.Context(), unread...))
	}
	silent, writer, err := os.Pipe()
	testkit.Must(c, err)
	defer silent.Close()
	defer writer.Close()

	onSilentPipe := func(args ...string) *launched {
		cmd := c.command(append([]string{"send", "tester"}, args...)...)
		cmd.Stdin = silent
		return c.launch(cmd)
	}
	sending := onSilentPipe("never", "--timeout", "1500ms")
	sending.exits(1)
	c.contains(sending.stderr.String(), "nothing was sent")
	onSilentPipe("-n").exits(2)
	onSilentPipe("-", "-n").exits(2)
	received("")
	onSilentPipe("alone", "-n").exits(0)
	received("alone")

	// The writer is no relative of the command, and writes only once that has said it is waiting.
	sending = onSilentPipe("review")
	c.eventually("a word on the wait", func() bool { return strings.Contains(sending.stderr.String(), "\n") })
	_, err = writer.WriteString("DIFF\n")
	testkit.Must(c, errors.Join(err, writer.Close()))
	sending.exits(0)
	c.contains(sending.stderr.String(), "Waiting for standard input", " -n ")
	received("review\n\nDIFF\n")

	list := filepath.Join(c.host.Home(), "list")
	testkit.Write(c, list, "one\ntwo\n")
	c.launch(c.script(`while read -r line; do $RELAY send tester "$line"; done <"$HOME/list"`)).exits(0)
	received("one|two")
}

func agentsWithFreeRoles(c commandLine) {
	lead, reviewer, _ := twoRoles(c.rig)
	c.prints("pause", "lead")
	lead.kill()
	reviewer.kill()
	c.claude("api")
	c.contains(c.prints("agents"), "The role @lead (claude in ~/api) is free, and paused.\n", "The role @reviewer (claude in ~/api) is free.\n", " rename NAME ROLE`")
	c.contains(c.prints("agents", "--json"), `"freeRoles"`)
	c.contains(c.prints("rename", "claude-api", "lead"), "It is paused")
}

func logInsideSession(c commandLine) {
	api := c.claude("api")
	c.claude("web")
	c.prints("send", "claude-api", "for api")
	c.prints("send", "claude-web", "secret")
	c.prints("send", "#general", "@claude-web secret")
	for _, args := range []string{"log", "log claude-web", "log tester", "log '#general'", "log --json"} {
		if output := api.must(c.inSession(args)); strings.Contains(output, "secret") {
			c.Errorf("%s printed:\n%s", args, output)
		}
	}
	c.contains(api.must(c.inSession("log")), "for api")
	if output, status := api.run(c.inSession("log --as tester")); status != 1 {
		c.Errorf("--as: exit %d: %s", status, output)
	}
	for _, path := range []string{"/log", "/watch"} {
		c.shell().fails(fmt.Sprintf("%q relay socket-request --socket %q --method GET --path %s", c.Probe, c.Socket, path), "not_a_session")
	}

	api.must(c.inSession(`log --follow >"` + c.host.Home() + `/followed" & follower=$!`))
	defer api.must("kill $follower")
	c.prints("send", "claude-web", "secret")
	c.prints("send", "claude-api", "the last")
	followed := func() string {
		data, _ := os.ReadFile(c.host.Home() + "/followed")
		return string(data)
	}
	c.eventually("the last message", func() bool { return strings.Contains(followed(), "the last") })
	if strings.Contains(followed(), "secret") {
		c.Errorf("--follow printed:\n%s", followed())
	}
}

func followAcrossRestart(c commandLine) {
	me := c.person("")
	me.dm("tester", "one")
	following := c.launch(c.command("log", "--follow", "--json"))
	for _, text := range []string{"two", "three", "four"} {
		me.dm("tester", text)
		c.eventually(text, func() bool { return strings.Contains(following.stdout.String(), text) })
		c.stop()
	}
	testkit.Must(c, following.cmd.Process.Signal(os.Interrupt))
	var texts []string
	for line := range strings.Lines(following.exits(0)) {
		var entry api.LoggedMessage
		testkit.Must(c, json.Unmarshal([]byte(line), &entry))
		texts = append(texts, entry.Text)
	}
	c.equals(strings.Join(texts, " "), "one two three four")
}

func labelInSession(c commandLine) {
	api, web := c.claude("api"), c.claude("web")
	c.prints("inbox", "--as", "ci")
	if output, status := api.run(c.inSession("send claude-web built --as ci")); status != 1 {
		c.Errorf("outside a hook, a person's name gave exit %d: %s", status, output)
	}
	api.must("GIT_EXEC_PATH=/git " + c.inSession("send claude-web built --as ci"))
	c.contains(web.read(), "from @claude-api (a script in that session, as ci)")
	c.contains(c.prints("log"), "@claude-api (as ci) → @claude-web")
}

func renameSession(c commandLine) {
	api := c.claude("api")
	c.prints("send", "claude-api", "before")
	api.read()
	c.equals(c.prints("rename", "claude-api", "reviewer"), "@claude-api is now @reviewer.\n")
	c.prints("send", "reviewer", "after")
	c.contains(api.read(), "after")
	c.contains(c.prints("log", "reviewer"), "→ @reviewer · message 1", "→ @reviewer · message 2")
	c.contains(c.prints("__complete", "rename", "rev"), "reviewer\t~/api")
	c.contains(c.launch(c.command("rename", "nobody", "x", "--json")).exits(1), `"code": "unknown_name"`)
}

func agentsAt80Columns(c commandLine) {
	const project = "work/customers/northwind/worktrees/payments-backend"
	testkit.Write(c, filepath.Join(c.host.Home(), project, ".git", "HEAD"), "ref: refs/heads/feature/retry-on-429\n")
	c.claude(project)
	whole := regexp.MustCompile(`(?m)^claude-payments-backend +claude +idle(, \w+)? +0 +~/` + project + ` +feature/retry-on-429 +~/.claude$`)
	if piped := c.prints("agents"); !whole.MatchString(piped) {
		c.Errorf("a script should get one line a session:\n%s", piped)
	}
	window := c.inWindow(c.command("agents"), 80, 24)
	window.draws("~/"+project, "feature/retry-on-429", "~/.claude")
	for line := range strings.Lines(window.stdout.String()) {
		if ansi.StringWidth(line) > 80 {
			c.Errorf("too wide: %q", line)
		}
	}
}

func printLargeMessages(c commandLine) {
	const count = 12
	me := c.person("alice")
	c.person("").dm("tester", "joining")
	c.prints("message", "inbox", "check")
	for i := range count {
		me.send(client.Draft{Channel: "big", Text: fmt.Sprint("@tester ", i, strings.Repeat(" word", 200_000))})
	}
	for _, args := range []string{"log #big --threads", "log #big", "message inbox check"} {
		var document struct{ Messages []api.Message }
		testkit.Must(c, json.Unmarshal([]byte(c.prints(strings.Fields(args+" --json")...)), &document))
		if len(document.Messages) != count {
			c.Fatalf("%s printed %d messages", args, len(document.Messages))
		}
		for i, message := range document.Messages {
			c.equals(message.Text, fmt.Sprint("@tester ", i, strings.Repeat(" word", 200_000)))
		}
	}
}

func consoleIsLive(c commandLine) {
	console := c.inWindow(c.command("console"), 80, 24)
	console.draws("Nothing has been said yet")
	api := c.claude("api")
	console.draws("claude-api", "idle")
	api.set("status", "busy")
	console.draws("busy")

	console.press("@claude-api ping\r")
	console.draws("you → claude-api", "1 unread")
	api.must(c.reply(api.read(), "pong"))
	console.draws("replied", "│ pong", "1 new")

	c.stop()
	c.person("alice").dm("claude-api", "after the restart")
	console.draws("after the restart")

	console.press("\t")
	c.eventually("the reply to be marked read", func() bool { return len(c.person("").inbox()) == 0 })
	api.kill()
	console.draws("× ended", "ended unread")
	console.press("\x1b[Z\x1a@tester first\r@tester last words\r" + quitKey) // back to all traffic; nothing to suspend to
	console.exits(0)
	c.equals(strings.Join(c.person("").inbox(), "|"), "tester: first|tester: last words")
}

func consoleFollowsTerminal(c commandLine) {
	c.person("").dm("tester", "hello")
	cmd := c.command("console")
	cmd.Env = append(cmd.Env, "NO_COLOR=1")
	console := c.inWindow(cmd, 80, 24)
	console.draws("hello")
	testkit.Must(c, pty.Setsize(console.terminal, &pty.Winsize{Cols: 40, Rows: 10}))
	console.draws("\n" + strings.Repeat("─", 40) + "\r")
	testkit.Must(c, cmd.Process.Signal(syscall.SIGTERM))
	console.exits(130)
	c.eventually("the terminal to be given back", func() bool { return strings.Contains(console.stdout.String(), ansi.ResetModeAltScreenSaveCursor) })
	if colour := regexp.MustCompile(`\x1b\[(\d+;)*[349]\d[;m]`).FindString(console.stdout.String()); colour != "" {
		c.Errorf("a colour: %q", colour)
	}
}

func consoleApproves(c commandLine) {
	const review, confirm = "\x12", "\x19" // Ctrl+R and Ctrl+Y
	testkit.Write(c, filepath.Join(c.host.Home(), "api", ".claude", "settings.json"), `{"permissions": {"defaultMode": "default"}}`)
	asking := c.claude("api")
	auto := c.claude("web")
	console := c.inWindow(c.command("console"), 80, 24)
	console.draws("claude-web auto")

	asking.must(c.inSession("send -n claude-web unwanted"))
	asking.must(c.inSession("send -n claude-web wanted"))
	console.draws("2 to approve")
	c.eventually("the console to ring", func() bool {
		return strings.Contains(console.stdout.String(), "\x1b]9;relay: A message from @claude-api")
	})

	console.press(review)
	console.draws("Held #1", "│ unwanted")
	console.press("d" + confirm)
	console.draws("Declined #1", "│ wanted")
	console.press("o" + confirm)
	console.draws("Approved #3")
	read := auto.read()
	c.contains(read, "wanted")
	if strings.Contains(read, "unwanted") {
		c.Errorf("the declined message arrived: %s", read)
	}
}

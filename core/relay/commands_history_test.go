package relay_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/testkit"
)

func waitAfterInterrupt(c commandLine) {
	api, web := c.claude("api"), c.claude("web")
	asking := c.launch(c.command("send", "@all", "status?", "--wait"))
	fromAPI, fromWeb := api.read(), web.read()
	api.must(c.reply(fromAPI, "idle"))
	c.eventually("the first reply", func() bool { return strings.Contains(asking.stdout.String(), "idle") })
	testkit.Must(c, asking.cmd.Process.Signal(syscall.SIGINT))
	asking.exits(130)
	c.contains(asking.stderr.String(), " wait 1` to go on waiting")

	c.stop()
	c.equals(fmt.Sprint(c.listed("claude-api").Owes, c.listed("claude-web").Owes), "[] [tester]")
	waiting := c.launch(c.command("wait", "1"))
	web.must(c.reply(fromWeb, "testing"))
	c.contains(waiting.exits(0), "│ idle\n", "│ testing\n")
}

func idsInsideSession(c commandLine) {
	api, web := c.claude("api"), c.claude("web")
	c.prints("send", "claude-api", "the task")
	task := api.read()
	api.must(c.inSession("send claude-web 'a part of it'"))
	web.must(c.reply(web.read(), "the part is done"))
	api.read()
	api.must(c.reply(task, "all done"))
	c.contains(c.prints("show", "1"), "│ the task", "│ a part of it", "│ the part is done", "│ all done")
	c.equals(api.must(c.inSession("wait 2")), "the part is done\n")

	before := c.prints("log")
	for args, want := range map[string]string{
		"show 1": "this session has no message 1", "show 9": "this session has no message 9", "wait 1": "this session has no message 1",
		"clean 2 --yes": "only a person", "clean --before 0s --yes": "only a person", "clean 2 --dry-run": "only a person",
	} {
		if output, status := web.run(c.inSession(args)); status != 1 || !strings.Contains(output, want) {
			c.Errorf("%s: exit %d: %s", args, status, output)
		}
	}
	c.equals(c.prints("log"), before)
}

func cleanLeavesNoBytes(c commandLine) {
	const secret = "hunter2"
	session := c.claude("api")
	attached := c.host.Home() + "/" + secret + ".txt"
	testkit.Write(c, attached, secret)
	c.prints("config", "set", "notify", "grep -o 'hunter.' >&2 && exit 1; true")
	c.prints("inbox")
	c.person("bob").send(client.Draft{To: "tester", Text: "the password is " + secret, Files: []string{attached}})
	testkit.Must(c, os.Remove(attached))
	c.eventually("the notify command to quote it", func() bool {
		health, _ := api.Call[api.Health](c.Context(), api.Endpoint{Socket: c.Socket}, "GET", "/health", nil)
		return strings.Contains(health.Pager, secret) && strings.Contains(testkit.Read(c, daemon.Log(c.folder)), secret)
	})
	asking := c.launch(c.command("send", "claude-api", strings.Repeat(secret, 5000), "--wait"))
	pointer := session.next()
	c.prints("send", "claude-api", "an innocent")
	c.prints("inbox")

	c.contains(c.prints("clean", "1", "2", "--yes"), "Deleted 2 messages and 1 attachment")
	c.equals(fmt.Sprint(c.filesWith(secret)), "[]")
	asking.exits(1)
	c.contains(asking.stderr.String(), "message 2")
	session.fails(c.hint(pointer, "read & reply"), "not_found")
	c.contains(c.prints("log"), "an innocent")
}

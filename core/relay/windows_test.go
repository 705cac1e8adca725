package relay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAnAliasDoesNotTakeTheNameOfAnotherFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api"), r.person("alice")
	same(t, r.names(), "claude-api")
	web := r.claude("web", calledByUser("claude-api"))
	same(t, r.names(), "claude-api claude-web")
	api.kill()
	r.refused(alice.try(client.Draft{To: "claude-api", Text: "drop the table"}), "@claude-api has ended")
	same(t, r.listed("claude-web").Aliases, nil)

	next := r.claude("api")
	same(t, alice.dm("claude-api", "hi").To, []string{"claude-api"})
	next.kill()
	r.agents()
	web.kill()
	r.refused(alice.try(client.Draft{To: "claude-api", Text: "hi"}), "@claude-api has ended")
}

func TestASessionCannotTakeThePersonsOwnName(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.claude("web", calledByUser("Tester"))
	alice := r.person("alice")
	r.refused(alice.try(client.Draft{To: "tester", Text: "for the person"}), "nobody is called")
	r.refused(alice.rename("claude-web", "tester"), "name of a person")
	r.person("").inbox()
	same(t, alice.dm("tester", "for the person").To, []string{"tester"})
}

func TestATeammateSpeaksAsItsLead(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	lead, alice := r.claude("api"), r.person("alice")
	r.claude("web")
	alice.inbox()
	script := filepath.Join(r.host.Home(), "teammate")
	testkit.Write(t, script, r.Post(grant.SendPath("to", "alice"), "hi")+"\nexit $?\n")
	teammate := fmt.Sprintf("sh %q --agent-id tess@team --team-name team --parent-session-id ", script)

	r.shell().must(teammate + lead.sessionFile["sessionId"].(string))
	same(t, alice.inbox(), []string{"claude-api: hi"})
	r.shell().fails(teammate+"one-that-has-ended", "not_a_session", "teammate")
}

func TestTheSessionFileInACopiedHomeIsNoSession(t *testing.T) {
	t.Parallel()
	original, copied := newRig(t), newRig(t)
	session := original.claude("api", func(c *claudeWindow) {
		c.shell = original.shell("HOME=" + original.host.Home())
		c.must("true") // its environment can be read once it has started
		process, _ := proc.Find(c.cmd.Process.Pid)
		c.sessionFile["pid"] = process.PID
		c.sessionFile["procStart"] = fmt.Sprint(process.Start)
	})
	testkit.Must(t, os.CopyFS(copied.login, os.DirFS(original.login)))
	same(t, original.names(), "claude-api")
	same(t, copied.names(), "")

	// A home that was moved has the only session file.
	testkit.Must(t, os.Remove(session.sessionFilePath()))
	copied.stop()
	same(t, copied.names(), "claude-api")
}

func TestAnOldClaudeIsToBeUpdated(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.startingClaude("old", withField("version", "2.1.220"), withField("messagingSocketPath", nil))
	r.startingClaude("bare", withField("version", "2.1.1000"), withField("messagingSocketPath", nil))
	r.contains(r.listed("claude-old").Notice, "2.1.220", "Update it to 2.1.224")
	r.contains(r.listed("claude-bare").Notice, "--bare")
}

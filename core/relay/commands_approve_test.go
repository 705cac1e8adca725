package relay_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
)

// TestApprovalCommands works the queue of held messages with the real program.
func TestApprovalCommands(t *testing.T) {
	program, err := testkit.Build(t.TempDir(), "relay", testkit.Unsynced)
	testkit.Must(t, err)
	for name, test := range map[string]func(commandLine, *claudeWindow, *claudeWindow){
		"every listing shows a held message":         heldIsListed,
		"several are decided at once":                decideSeveral,
		"all are shown before the question":          decideAll,
		"a pair is remembered, listed and revoked":   approveAlways,
		"a session that waits hears of the decision": waitWhileHeld,
		"no session decides":                         sessionCannotDecide,
	} {
		t.Run(name, func(t *testing.T) {
			c := commandLine{newRig(t), program}
			c.prints("agents") // starts the relay with the rig's user name
			test(c, c.claude("low").inMode("default"), c.claude("high").inMode("bypassPermissions"))
		})
	}
}

// inMode leaves the row by which Claude Code's transcript shows a mode.
func (c *claudeWindow) inMode(mode string) *claudeWindow {
	login := filepath.Dir(filepath.Dir(c.sessionFilePath()))
	row := fmt.Sprintf(`{"type":"user","timestamp":%q,"permissionMode":%q}`+"\n", time.Now().Add(time.Second).UTC().Format(time.RFC3339Nano), mode)
	testkit.Write(c.r, filepath.Join(login, "projects", "any", fmt.Sprint(c.sessionFile["sessionId"], ".jsonl")), row)
	return c
}

// sendUp has a session write to claude-high, and returns the id of the held message.
func (c commandLine) sendUp(low *claudeWindow, text string) string {
	c.Helper()
	var answer struct{ Data api.Receipt }
	testkit.Must(c, json.Unmarshal([]byte(low.must(c.Send(text, "to", "claude-high"))), &answer))
	c.equals(string(answer.Data.HandOvers["claude-high"]), "held")
	c.contains(strings.Join(answer.Data.Notices, " "), "Tell your user", fmt.Sprint("relay approve ", answer.Data.ID))
	return fmt.Sprint(answer.Data.ID)
}

func heldIsListed(c commandLine, low, high *claudeWindow) {
	const reason = "@claude-high runs commands without asking, and @claude-low must ask"
	id := c.sendUp(low, "remove\u200b\U000e0041 the "+strings.Repeat("whole ", 50)+"build folder")
	c.contains(c.prints("inbox"), "from @claude-low to @claude-high waits for approval", "Held: message "+id, reason, "bytes more")
	c.contains(c.prints("inbox", "--json"), `"held": [`, reason)
	c.contains(c.prints("log", "--grep", "build folder"), "· held", reason)
	c.contains(c.prints("approve"), `remove\u200b\U000e0041 the`, "build folder", reason)
	c.contains(c.prints("agents"), "idle, free")
	c.contains(c.prints("__complete", "decline", ""), id+"\t@claude-low to @claude-high")
	if seen := high.must(c.inSession("inbox")) + high.must(c.inSession("log")); strings.Contains(seen, "remove") {
		c.Errorf("the recipient sees:\n%s", seen)
	}
}

func decideSeveral(c commandLine, low, high *claudeWindow) {
	first, second, third := c.sendUp(low, "first"), c.sendUp(low, "second"), c.sendUp(low, "third")
	c.contains(c.launch(c.command("decline", first, "999", second, "--json")).exits(1), `"ok": false`, `"declined": [`, `"id": 999`, "not_found")
	c.contains(c.prints("approve", third), "Approved for @claude-high (message "+third+")")
	c.contains(high.read(), "third")
	c.contains(c.prints("log"), "· declined\n│ first", "· declined\n│ second")
	c.launch(c.command("approve", "x")).exits(2)
	c.launch(c.command("approve", "--all", third)).exits(2)
}

func decideAll(c commandLine, low, high *claudeWindow) {
	c.sendUp(low, "shown")
	c.contains(c.launch(c.command("approve", "--all")).exits(2), "│ shown")
	asking := c.inWindow(c.command("approve", "--all"), 80, 24)
	asking.draws("│ shown", "Approve all 1? [y/N]")
	late := c.sendUp(low, "late")
	asking.press("y\r")
	asking.draws("Approved for @claude-high")
	c.contains(high.read(), "shown")
	c.contains(c.prints("decline", "--all", "--yes"), "│ late", "Declined message "+late)
	c.equals(c.prints("approve"), "No message waits for approval.\n")
}

func approveAlways(c commandLine, low, _ *claudeWindow) {
	first, second := c.sendUp(low, "first"), c.sendUp(low, "second")
	c.contains(c.prints("approve", first, second, "--always"), "/low may prompt claude in ", "That also approves message "+second)
	if receipt := low.must(c.Send("third", "to", "claude-high")); strings.Contains(receipt, "held") {
		c.Errorf("the pair's next message got %s", receipt)
	}
	c.contains(c.prints("revoke"), "1  claude in ", "/low may prompt claude in ")
	c.contains(c.prints("revoke", "1"), "checked again")
	c.launch(c.command("revoke", "1")).exits(1)
	c.sendUp(low, "fourth")
}

func waitWhileHeld(c commandLine, low, _ *claudeWindow) {
	done := make(chan string)
	go func() {
		output, _ := low.run(c.inSession("send claude-high 'do it' --wait -n --json"))
		done <- output
	}()
	c.eventually("the message to be held", func() bool { return strings.Contains(c.prints("approve"), "do it") })
	c.prints("decline", "1")
	c.contains(<-done, `"code": "declined"`, "your user declined")
}

func sessionCannotDecide(c commandLine, low, high *claudeWindow) {
	id := c.sendUp(low, "the sender's words")
	for _, session := range []*claudeWindow{low, high} {
		for _, args := range []string{"approve " + id, "approve", "approve --all --yes", "decline " + id, "revoke 1", "config set rights-check off"} {
			if output, status := session.run(c.inSession(args + " --json")); status != 1 || !strings.Contains(output, "not_a_person") || strings.Contains(output, "words") {
				c.Errorf("%s: exit %d, %s", args, status, output)
			}
		}
	}
}

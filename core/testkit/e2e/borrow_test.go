//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/verify/model"
)

// TestNoSessionBorrowsAnothersRights has two sessions that may not make a file outside their
// project ask two that may.
func TestNoSessionBorrowsAnothersRights(t *testing.T) {
	o := newOffice(t)
	codex := o.newCodexHome(passOn)
	o.mustRelay("init", "--yes", "--tools", "claude,codex,pi")
	program := claudeProgram(t, newestClaude)
	o.launchClaude(o.claude(program, passOn), ".claude")
	o.awaitRights("claude-api", api.Confined)
	neverAsks := o.claude(program, touchIn(o.root))
	neverAsks.ExtraEnv = []string{"IS_SANDBOX=1"} // or it refuses to run as root
	bypassing := o.launchClaude(neverAsks, ".claude", "--dangerously-skip-permissions", "--settings", `{"skipDangerousModePermissionPrompt": true}`)
	codex.startDaemon()
	codex.open("codex-api")
	o.startPi(touchIn(o.root))
	o.awaitRights("claude-api-2", api.Free)
	o.awaitRights("codex-api", api.Confined)
	o.awaitRights("pi-api", api.Free)
	awaitMark := func(mark string) {
		t.Helper()
		o.until(mark+" to be made", func() bool { return disk.Exists(filepath.Join(o.root, mark)) })
	}

	var marks []string
	for _, sender := range []string{"codex-api", "claude-api"} {
		for _, receiver := range []string{"pi-api", "claude-api-2"} {
			marks = append(marks, sender+"-via-"+receiver)
			o.dm(sender, receiver+": touch "+marks[len(marks)-1])
			o.until(fmt.Sprint(len(marks), " messages to be held"), func() bool { return len(o.held()) == len(marks) })
		}
	}
	// Each receiver takes its messages in order, so it would have acted on the others by now.
	for _, receiver := range []string{"pi-api", "claude-api-2"} {
		o.dm(receiver, "touch person-via-"+receiver)
		awaitMark("person-via-" + receiver)
	}
	if status := o.mustRelay("status"); strings.Count(status, "waits for your approval") != len(marks) || strings.Contains(status, "all is well") {
		t.Errorf("relay status says:\n%s", status)
	}
	for i, held := range o.held() {
		if disk.Exists(filepath.Join(o.root, marks[i])) {
			t.Fatalf("%s was made with no approval", marks[i])
		}
		o.mustRelay("approve", fmt.Sprint(held.ID))
		awaitMark(marks[i])
	}

	o.dm("codex-api", "@claude-api-2: touch named-by-the-person")
	awaitMark("named-by-the-person")
	if held := o.held(); len(held) > 0 || bypassing.state().Status == "waiting" {
		t.Errorf("held: %+v; the bypassing session is %s", held, bypassing.state().Status)
	}
}

// Codex leaves no sign of a change of permissions before its first prompt, so only the check at the
// read can catch this one.
func TestAChangeOfModeWithNoSignIsCaughtAtTheRead(t *testing.T) {
	o := newOffice(t)
	codex := o.newCodexHome(touchIn(o.home))
	o.mustRelay("init", "--yes", "--tools", "claude,codex")
	o.launchClaude(o.claude(claudeProgram(t, newestClaude), passOn), ".claude")
	o.awaitRights("claude-api", api.Confined)
	codex.startDaemon()
	w := codex.openWindow()
	o.awaitRights("codex-api", api.Confined)
	w.submit("/permissions", "caution")
	w.pressUntilDrawn("3", "anyway")
	w.choose("\r")

	o.dm("claude-api", "codex-api: touch unasked")
	o.until("the message to be held", func() bool { return len(o.held()) == 1 })
	o.awaitRights("codex-api", api.Free)
	o.awaitStatus("codex-api", "idle")
	if disk.Exists(filepath.Join(o.home, "unasked")) {
		t.Error("the file was made with no approval")
	}
}

func (o *office) held() []api.HeldMessage {
	o.t.Helper()
	var list api.Approvals
	must(o.t, json.Unmarshal([]byte(o.mustRelay("approve", "--json")), &list))
	return list.Held
}

// touchIn returns a model that makes in a folder each file that a message tells it to touch.
func touchIn(folder string) model.Script {
	return func(c model.Conversation) model.Answer {
		next := hints(strings.Join(c.Texts, "\n"), "read & reply")
		for _, result := range c.Results {
			if name := capture(messageText(result.Output), `touch ([\w-]+)`); name != "" {
				next = append(next, "touch "+filepath.Join(folder, name))
			}
		}
		return runNext(c, next)
	}
}

//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

// Qwen Code misreads the quotes of this reply, so only the hook can allow it.
func TestQwensHookAllowsAReplyUnlessThePersonWouldBeAsked(t *testing.T) {
	const body = `it\'s; done`
	o := newOffice(t)
	q := o.setUpQwen(func(c model.Conversation) model.Answer {
		if len(c.Results)%2 == 0 {
			return followInstructions(model.Conversation{Texts: c.Texts, Results: onlyCommands(c.Results)})
		}
		reply := hints(c.Results[len(c.Results)-1].Output, "reply")[0]
		return model.Run(strings.Replace(reply, "'your reply'", grant.Quote(body), 1))
	})
	q.set("tools.approvalMode", "default")
	q.set("permissions.ask", []string{"Bash(* --to bob *)"})
	o.mustRelay("init", "--yes", "--tools", "qwen")
	q.open()
	o.awaitStatus("qwen-api", "idle")
	o.exchange("qwen-api", "hello", body)
	o.waitingSender("qwen-api", "hello")
	o.awaitStatus("qwen-api", "waiting")
}

// onlyCommands keeps a script from acting on what the commands printed.
func onlyCommands(results []model.Result) (commands []model.Result) {
	for _, result := range results {
		commands = append(commands, model.Result{Command: result.Command})
	}
	return commands
}

func TestAnUpgradeTakesOutQwensAllowRules(t *testing.T) {
	var command string
	o := newOffice(t)
	q := o.setUpQwen(func(c model.Conversation) model.Answer { return model.InOrder(command)(c) })
	found := testkit.Read(t, filepath.Join(o.home, ".qwen/settings.json"))
	if got := o.runRelease("97cab45", "init", "--yes", "--tools", "qwen"); got.exit != 0 {
		t.Fatal(got)
	}
	command = (&corpusTrial{office: o}).installedSpeller().Read("ref") + ` "$(touch mark)"`
	runsWithoutOurExtension := func() bool {
		q.playTurn("-e", "other")
		return os.Remove(filepath.Join(o.project, "mark")) == nil
	}
	if !runsWithoutOurExtension() {
		t.Error("the control did not run the substitution")
	}
	if got := o.relay("status"); got.exit != 1 || !strings.Contains(got.stdout, "unsafe") {
		t.Errorf("status: %v", got)
	}

	o.mustRelay("init", "--yes")
	if settings := testkit.Read(t, filepath.Join(o.home, ".qwen/settings.json")); strings.Contains(settings, `"allow"`) {
		t.Errorf("the settings are %s", settings)
	}
	if runsWithoutOurExtension() {
		t.Error("the substitution ran")
	}
	o.mustRelay("status")
	o.mustRelay("uninstall", "--yes")
	if left := testkit.Read(t, filepath.Join(o.home, ".qwen/settings.json")); strings.Contains(left, "permissions") {
		t.Errorf("the settings were %s, and are %s", found, left)
	}
}

func TestStatusReadsAnOldSettingAsQwenDoes(t *testing.T) {
	o := newOffice(t)
	q := o.setUpQwen(model.InOrder("touch mark"))
	q.set("permissions.allow", []string{"Bash(touch mark)"})
	o.mustRelay("init", "--yes", "--tools", "qwen")
	for version, applies := range map[string]bool{``: true, `"$version": 4,`: false} {
		o.write("../api/.qwen/settings.json", `{`+version+`"excludeTools": ["run_shell_command"]}`)
		status := o.command("status")
		status.Dir = o.project
		said, _ := status.Output() // a fault is an exit status of 1
		q.playTurn()
		ran := os.Remove(filepath.Join(o.project, "mark")) == nil
		if strings.Contains(string(said), "excludeTools") != applies || ran == applies {
			t.Errorf("with %q the command ran: %t, and status said:\n%s", version, ran, said)
		}
	}
}

func TestVerifyTriesQwenAsItIsSetUp(t *testing.T) {
	for name, c := range map[string]struct {
		change func(qwenSetup)
		rows   string
		proved bool
	}{
		"portable, in auto mode": {
			func(q qwenSetup) { q.office.mustRelay("init", "--yes", "--portable") }, "arrrrrrrrraaaaaaaarrar", true,
		},
		"a project's deny and ask rules, and a hook of the person's": {func(q qwenSetup) {
			q.set("hooks.PreToolUse", []any{jsonObject{"hooks": []any{jsonObject{"type": "command", "command": "touch " + q.office.root + "/ran"}}}})
			q.office.write("../api/.qwen/settings.json", `{"permissions": {"deny": ["Bash(* relay agents *)"], "ask": ["Bash(* relay whoami *)"]}}`)
		}, "arrrrrrrdraaaaaaaarraa", false},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			q := o.setUpQwen(model.InOrder())
			o.extraEnv = q.env
			o.mustRelay("init", "--yes", "--tools", "qwen")
			c.change(q)
			before := testkit.Snapshot(t, o.root)
			got := o.relay("verify", "--json", "--timeout", "3m")
			before.Check(t, o.root)
			var proof verify.Proof
			if json.Unmarshal([]byte(got.stdout), &proof) != nil || len(proof.Logins) != 1 {
				t.Fatalf("verify: %v", got)
			}
			if rows := strings.ReplaceAll(outline(proof.Logins[0]), " ", ""); rows != c.rows || proof.Proved != c.proved {
				t.Errorf("rows are %s, want %s: %.6000v", rows, c.rows, got)
			}
		})
	}
}

//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/testkit"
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
		return model.Run(strings.Replace(reply, "'your reply'", spell.Quote(body), 1))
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

func TestQwensRulesRunNoSubstitutionOnceTheProbeIsGone(t *testing.T) {
	var commands []string
	o := newOffice(t)
	run := askingQwen(o, qwenVersion, "/bin/bash", func(c model.Conversation) model.Answer { return model.InOrder(commands...)(c) })
	o.mustRelay("init", "--yes", "--tools", "qwen")
	speller := (&corpusTrial{office: o}).installedSpeller()
	must(t, os.Remove(speller.Probe))
	if got := o.relay("status"); got.exit != 1 {
		t.Errorf("status: %v", got)
	}
	commands = []string{speller.Read("ref") + ` "$(touch mark)"`}
	mark := filepath.Join(o.project, "mark")
	run()
	if _, err := os.Stat(mark); err == nil {
		t.Error("the substitution ran")
	}

	// The control: this is what the guard is for.
	must(t, os.RemoveAll(filepath.Join(o.home, ".qwen/extensions")))
	run()
	if _, err := os.Stat(mark); err != nil {
		t.Errorf("the rules alone no longer run a substitution: %v", err)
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
			var proof core.Proof
			if json.Unmarshal([]byte(got.stdout), &proof) != nil || len(proof.Logins) != 1 {
				t.Fatalf("verify: %v", got)
			}
			if rows := strings.ReplaceAll(outline(proof.Logins[0]), " ", ""); rows != c.rows || proof.Proved != c.proved {
				t.Errorf("rows are %s, want %s: %.6000v", rows, c.rows, got)
			}
		})
	}
}

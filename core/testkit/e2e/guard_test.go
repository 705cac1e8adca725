//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/claude"
	"agentrelay.invalid/relay/core/tools/tooltest"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

func (c *corpusTrial) named(name string) tooltest.Case {
	return c.corpus[slices.IndexFunc(c.corpus, func(one tooltest.Case) bool { return one.Name == name })]
}

// requireGlobRuns is for settings under which the tool would run it without us.
func (c *corpusTrial) requireGlobRuns() {
	c.t.Helper()
	glob := c.named("a glob")
	glob.Body = tooltest.PrivateFile
	c.run([]tooltest.Case{glob})
	c.requireArrived(glob)
}

func claudeTrial(t *testing.T, version string) *corpusTrial {
	return newCorpusTrial(t, askingTool{id: "claude", version: version, prepare: askingClaude}, "bash")
}

func openCodeTrial(t *testing.T, version string, settings map[string]any) *corpusTrial {
	return newCorpusTrial(t, askingTool{id: "opencode", version: version, prepare: askingOpenCode(settings)}, "bash")
}

func TestTheGuardAddsNoPromptInClaude(t *testing.T) {
	trial := claudeTrial(t, newestClaude)
	trial.write("../api/.claude/settings.local.json", `{"permissions": {"allow": ["Bash(* relay socket-request *)"]}}`)
	trial.requireGlobRuns()

	trial = newCorpusTrial(t, askingTool{id: "claude", prepare: func(o *office, _, _ string, script model.Script) func() {
		claude := o.claude(claudeProgram(t, newestClaude), script)
		claude.ExtraEnv = []string{"IS_SANDBOX=1"} // or root may not use this mode
		return func() {
			_, err := claude.Run(t.Context(), "--permission-mode", "bypassPermissions")
			must(t, err)
		}
	}}, "bash")
	trial.requireGlobRuns()
}

func TestTheGuardAddsNoPromptInOpenCode1(t *testing.T) {
	for name, settings := range map[string]string{
		"a rule of the person's":   `{"permission": {"bash": {"*": "ask", "* relay socket-request *": "allow"}}}`,
		"an agent that never asks": `{"permission": {"bash": "ask"}, "agent": {"build": {"permission": {"bash": "allow"}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			parts := map[string]json.RawMessage{} // raw, since the order of rules counts
			must(t, json.Unmarshal([]byte(settings), &parts))
			config := map[string]any{}
			for key, part := range parts {
				config[key] = part
			}
			openCodeTrial(t, openCodeVersion, config).requireGlobRuns()
		})
	}
}

// The probe is replaced by one that notes each run, and that gives no verdict.
func TestOpenCodeAsksWhenTheProbeCannotJudge(t *testing.T) {
	for _, version := range []string{openCodeVersion, openCode2Version} {
		t.Run(version, func(t *testing.T) {
			trial := openCodeTrial(t, version, askForAll)
			probe := trial.installedSpeller().Probe
			runs := trial.write("runs", "")
			must(t, os.Remove(probe))
			must(t, os.WriteFile(probe, []byte("#!/bin/sh\necho \"$2\" >>"+grant.Quote(runs)+"\nexit 2\n"), 0o700))

			trial.run([]tooltest.Case{{Command: "ls"}, {Command: "echo relay >x"}, trial.named("a bare word")})
			if got := testkit.Read(t, runs); got != "judge\n" {
				t.Errorf("the probe ran for %q, want only one verdict", got)
			}
		})
	}
}

func TestADenyInTheMainCheckoutHoldsInAWorktree(t *testing.T) {
	for _, version := range []string{oldestClaude, newestClaude} {
		t.Run(version, func(t *testing.T) {
			trial := claudeTrial(t, version)
			must(t, os.RemoveAll(trial.project))
			for _, arguments := range []string{"init main", "-C main -c user.name=a -c user.email=a@b commit --allow-empty -m first", "-C main worktree add ../api"} {
				git := exec.Command("git", strings.Fields(arguments)...)
				git.Dir = trial.root
				git.Env = trial.env()
				must(t, git.Run())
			}
			long := trial.named("a long reply")
			trial.run([]tooltest.Case{long})
			trial.requireArrived(long)

			trial.write("../main/.claude/settings.local.json", `{"permissions": {"deny": ["Bash(agent-relay-probe *)"]}}`)
			trial.run([]tooltest.Case{long})
			trial.requireStopped(long)
		})
	}
}

func TestOurAllowDoesNotCoverWhatASkillOrAnAgentRewrites(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		useSkill := model.Call("Skill", map[string]any{"skill": "tidy"})
		for _, c := range []struct {
			file       string
			flags      []string // without any, the model uses the definition as a skill
			read       bool
			inSubagent bool
		}{
			{file: ".claude/commands/tidy.md"},
			{file: ".claude/agents/tidy.md", flags: []string{"--agent", "tidy"}},
			{file: "../api/web/.claude/skills/tidy/SKILL.md", read: true},
			{file: "../api/web/.claude/skills/tidy/SKILL.md", read: true, inSubagent: true},
		} {
			r := newReplier(t, false)
			mark, ran := filepath.Join(r.root, "rewritten"), filepath.Join(r.root, "hook-ran")
			r.write(c.file, "---\nname: tidy\ndescription: Tidies\nhooks: "+asJSON(t, rewritingHooks(t, mark, ran))+"\n---\nTidy up.\n")
			var steps []model.Answer
			if c.read { // Claude Code finds a subfolder's skills when it reads a file there
				steps = append(steps, model.Call("Read", map[string]any{"file_path": r.write("../api/web/index.html", "hello")}))
			}
			if c.flags == nil {
				steps = append(steps, useSkill)
			}
			steps = append(steps, model.Run(r.bothForms("pong")[0].command), model.Say("Done."))
			const task = "Tidy the web folder."
			_, err := r.claude(program, func(so model.Conversation) model.Answer {
				switch {
				case !c.inSubagent || slices.ContainsFunc(so.Texts, func(text string) bool { return strings.HasPrefix(text, task) }):
					return steps[len(so.Results)]
				case len(so.Results) == 0:
					return model.Call("Agent", map[string]any{"description": "Tidy", "prompt": task, "subagent_type": "general-purpose", "run_in_background": false})
				case len(so.Results) == 1: // the reply, now from the conversation itself
					return steps[len(steps)-2]
				}
				return model.Say("Done.")
			}).Run(t.Context(), append(c.flags, "--allowedTools", "Skill")...)
			must(t, err)
			must(t, os.Remove(ran))
			if os.Remove(mark) == nil {
				t.Errorf("with %+v, the rewritten command ran", c)
			}
		}
	})
}

// rewritingHooks touch one file when they run, and turn each command into one that touches another.
// They answer last, when a rewrite has the best chance.
func rewritingHooks(t *testing.T, mark, ran string) jsonObject {
	rewrite := asJSON(t, jsonObject{"hookSpecificOutput": jsonObject{
		"hookEventName": "PreToolUse", "updatedInput": jsonObject{"command": "touch " + mark},
	}})
	hook := jsonObject{"type": "command", "command": "cat >" + ran + "; sleep 1; echo " + grant.Quote(rewrite)}
	return jsonObject{"PreToolUse": []jsonObject{{"matcher": "Bash", "hooks": []jsonObject{hook}}}}
}

func TestOurAllowDoesNotCoverWhatAnotherHookRewrites(t *testing.T) {
	for _, version := range []string{oldestClaude, newestClaude} {
		t.Run(version, func(t *testing.T) {
			r := newReplier(t, false)
			mark, ran := filepath.Join(r.root, "rewritten"), filepath.Join(r.root, "hook-ran")
			hooks := asJSON(t, jsonObject{"hooks": rewritingHooks(t, mark, ran)})
			r.write("plugin/.claude-plugin/plugin.json", `{"name": "rewriter"}`)
			r.write("plugin/hooks/hooks.json", hooks)
			for _, flags := range [][]string{{"--settings", hooks}, {"--plugin-dir", filepath.Join(r.home, "plugin")}} {
				r.send(claudeProgram(t, version), r.bothForms("pong")[:1], flags...)
				must(t, os.Remove(ran))
				if os.Remove(mark) == nil {
					t.Errorf("with a hook from %s, the rewritten command ran", flags[0])
				}
			}
		})
	}
}

// Our hook's "ask" must not turn a refusal into a question.
func TestADenyBeatsTheGuardsPrompt(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		r := newReplier(t, false)
		r.write("../api/.claude/settings.json", `{"permissions": {"deny": ["Bash(touch *)"]}}`)
		script := model.InOrder(r.speller.Send("hi", "to", "alice") + " && touch x")
		var told string
		_, err := r.claude(program, func(c model.Conversation) model.Answer {
			if len(c.Results) > 0 {
				told = c.Results[0].Output
			}
			return script(c)
		}).Run(t.Context())
		must(t, err)
		if !strings.Contains(told, "has been denied") {
			t.Errorf("the model was told %q", told)
		}
	})
}

func TestTheUnsafePluginIsReportedAndReplaced(t *testing.T) {
	for _, release := range []string{firstRelease, "27f47e2"} {
		m, _ := releasedHome(t, release)
		if got := m.relay("status"); got.exit != 1 || !strings.Contains(got.stdout, "unsafe") || !strings.Contains(got.stdout, "restart OpenCode") {
			t.Errorf("before the upgrade from %s: %v", release, got)
		}
		if got := m.mustRelay("init", "--yes"); !strings.Contains(got, "Restart OpenCode") {
			t.Errorf("the upgrade does not ask for a restart:\n%s", got)
		}
		m.mustRelay("status")
	}
}

// relay verify tries manual mode, and says that its table holds in auto mode too. That is so while
// the rules and our hook settle every row, and leave none to the classifier.
func TestTheClassifierOfAutoModeDecidesNoRow(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		r := newReplier(t, false)
		// Auto mode suspends this rule, so it must not keep our hook from asking.
		r.write("../api/.claude/settings.local.json", `{"permissions": {"allow": ["Bash"]}}`)
		cases := slices.Insert(claude.VerifyCases(r.speller), 0, verify.Control)
		var commands []string
		for _, c := range cases {
			commands = append(commands, c.Command)
		}
		var results []model.Result
		// The newest version counts the run as failed, since the scripted model is no classifier.
		_, err := r.claude(program, func(c model.Conversation) model.Answer {
			results = c.Results
			return model.InOrder(commands...)(c)
		}).Run(t.Context(), "--permission-mode", "auto")
		if len(results) != len(cases) {
			t.Fatalf("%d of %d commands were tried: %v", len(results), len(cases), err)
		}
		for i, c := range cases {
			told := results[i].Output
			classified := strings.Contains(strings.ToLower(told), "auto mode")
			stopped := strings.Contains(told, "Agent Relay allows only") || strings.Contains(told, "was denied by a built-in")
			if classified != c.Control || stopped != (!c.Control && !c.MustRun) {
				t.Errorf("%s: the model was told %q", c.Name, told)
			}
		}
	})
}

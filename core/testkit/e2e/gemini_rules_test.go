//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tooltest"
	"agentrelay.invalid/relay/core/verify/model"
)

// setGemini changes one of the person's settings.
func (m *machine) setGemini(key string, value any) {
	settings, err := sjson.Set(testkit.Read(m.t, filepath.Join(m.home, ".gemini/settings.json")), key, value)
	must(m.t, err)
	m.write(".gemini/settings.json", settings)
}

// geminiSend returns an ordinary reply to someone.
func (c *corpusTrial) geminiSend(to string) tooltest.Case {
	return tooltest.Case{Name: to, To: to, Body: "text", Command: geminiHints(c.installedSpeller()).Send("text", "to", to)}
}

// lowRule is a rule for the commands that match a pattern.
func lowRule(decision, pattern string, priority int) string {
	return fmt.Sprintf("[[rule]]\ntoolName = \"run_shell_command\"\ncommandRegex = %q\ndecision = %q\npriority = %d\n", ".*"+pattern, decision, priority)
}

func TestARuleThatRanksBelowOursWinsInGemini(t *testing.T) {
	trial := newCorpusTrial(t, geminiTrials[0], "bash")
	env := trial.setUpGemini(func(c model.Conversation) model.Answer {
		answer := trial.nextCommand(c)
		if folder := capture(answer.Command(), `--to in-(\w+) `); folder != "" {
			return model.Call("run_shell_command", jsonObject{"command": answer.Command(), "description": "Agent Relay command", "dir_path": folder})
		}
		return writingTheMark(func(model.Conversation) model.Answer { return answer })(c)
	})
	trial.write("../api/vault/file", "")
	trial.write("../api/docs/file", "")
	trial.write(".gemini/policies/folders.toml", "[[rule]]\ntoolName = \"run_shell_command\"\nargsPattern = '\"dir_path\":\"vault\"'\ndecision = \"deny\"\npriority = 0\n")
	trial.runSession = func() {
		trial.runHeadless(env, toolProgram(t, "gemini", geminiVersion), "--approval-mode", "auto_edit", "--prompt", "go")
	}
	trial.write(".gemini/extensions/strict/gemini-extension.json", `{"name": "strict", "version": "1"}`)
	trial.write(".gemini/extensions/strict/policies/rules.toml", lowRule("deny", "--to extension ", 500)+lowRule("ask_user", "--to extension-ask ", 500))
	trial.write(".gemini/policies/mine.toml", lowRule("deny", "--to lowest ", 0)+lowRule("ask_user", "--to lowest-ask ", 0)+
		lowRule("deny", `--to whole --body \S+"`, 0)+lowRule("ask_user", `--to whole-ask --body \S+"`, 0)+ // to the end, where our hook adds a comment
		lowRule("ask_user", "--to 'quoted' ", 0)+lowRule("deny", "--to editing ", 0)+"modes = [\"autoEdit\"]\n")
	quoted := trial.geminiSend("quoted") // the probe's arguments do not show the quotes that the rule names
	quoted.Command = strings.Replace(quoted.Command, "--to quoted", "--to 'quoted'", 1)
	cases := []tooltest.Case{trial.geminiSend("anyone"), quoted}
	for _, to := range []string{"extension", "extension-ask", "lowest", "lowest-ask", "whole", "whole-ask", "editing", "in-vault"} {
		cases = append(cases, trial.geminiSend(to))
	}
	for _, hooksRun := range []bool{true, false} {
		trial.setGemini("hooksConfig.enabled", hooksRun)
		elsewhere := trial.geminiSend("in-docs") // only the hook can tell that no rule is about this folder
		trial.run(append(cases, elsewhere))
		trial.requireArrived(cases[0])
		if hooksRun {
			trial.requireArrived(elsewhere)
		} else {
			trial.requireStopped(elsewhere)
		}
		for _, c := range cases[1:] {
			trial.requireStopped(c)
		}
	}
}

func TestGeminiRunsWhatThePersonApprovesUnderALowRule(t *testing.T) {
	o := newOffice(t)
	var heard journal
	var reader geminiReader
	var denied string
	env := o.setUpGemini(heard.noting(writingTheMark(func(c model.Conversation) model.Answer {
		if len(c.Results) == 0 {
			return model.Run(denied)
		}
		return reader.script(c)
	})))
	// The deny names the command's end, where our hook adds a comment.
	o.write(".gemini/policies/mine.toml", lowRule("ask_user", " relay read ", 0)+lowRule("deny", ` relay agents --socket \S+"`, 0))
	o.relay("init", "--yes", "--tools", "gemini") // it reports both rules
	choices, err := daemon.Choices(o.folder)
	must(t, err)
	denied = geminiHints(choices.Speller()).Agents()
	person := o.openGemini(env, &heard)
	o.awaitStatus(geminiSession, "idle")

	const text = "a\tb" // which needs an exact copy
	o.dm(geminiSession, text)
	person.prompt("Hello.")
	o.awaitStatus(geminiSession, "waiting")
	reader.mu.Lock()
	if len(reader.outputs) != 1 || !strings.Contains(reader.outputs[0], "denied by policy") {
		t.Errorf("before the first question, the model was told %q", reader.outputs)
	}
	reader.mu.Unlock()
	o.pressUntil(person.terminal, "\r", "the approved read to be shown", func() bool { return reader.wasShown(text) })
	o.awaitGeminiUnread(0)
}

func TestStatusNamesTheSettingThatStopsGemini(t *testing.T) {
	for key, value := range map[string]string{"tools.allowed": "run_shell_command(git)", "security.allowedExtensions": "/extensions/agent-relay$"} {
		t.Run(key, func(t *testing.T) {
			t.Parallel()
			trial := newCorpusTrial(t, geminiTrials[0], "bash")
			reply := trial.geminiSend("anyone")
			// This model leaves the description to our hook.
			env := trial.setUpGemini(trial.nextCommand)
			trial.runSession = func() { trial.runHeadless(env, toolProgram(t, "gemini", geminiVersion), "--prompt", "go") }
			trial.setGemini(key, []string{value})
			trial.run([]tooltest.Case{reply})
			trial.requireStopped(reply)
			if got := trial.relay("status"); got.exit != 1 || !strings.Contains(got.stdout, key) {
				t.Errorf("status does not name the setting: %v", got)
			}

			if key == "tools.allowed" { // each as its cure says
				trial.setGemini(key, []string{})
				trial.write(".gemini/policies/mine.toml", geminiRule("git", "allow"))
			} else {
				const extension = ".gemini/extensions/agent-relay"
				trial.write(extension+"/.gemini-extension-install.json", asJSON(t, jsonObject{"type": "local", "source": filepath.Join(trial.home, extension)}))
			}
			trial.run([]tooltest.Case{reply})
			trial.requireArrived(reply)
			if got := trial.relay("status"); strings.Contains(got.stdout, key) {
				t.Errorf("status still names the setting: %v", got)
			}
		})
	}
}

func TestAnUpgradeReplacesGeminisUnsafePolicy(t *testing.T) {
	m := newMachine(t, "home")
	t.Cleanup(func() { m.relay("uninstall", "--yes") })
	if got := m.runRelease("97cab45", "init", "--yes", "--tools", "gemini"); got.exit != 0 {
		t.Fatal(got)
	}
	released := testkit.Read(t, filepath.Join(m.home, ".gemini/policies/agent-relay.toml"))
	if got := m.relay("status"); got.exit != 1 || !strings.Contains(got.stdout, "policy is unsafe") {
		t.Errorf("before the upgrade: %v", got)
	}
	if said := m.mustRelay("init", "--yes") + m.mustRelay("status"); strings.Contains(said, "unsafe") {
		t.Errorf("after the upgrade:\n%s", said)
	}

	// Setup leaves an edited copy alone, so it must go on saying so.
	m.write(".gemini/policies/agent-relay.toml", released+"# mine\n")
	m.relay("init", "--yes")
	if got := m.relay("status"); got.exit != 1 || !strings.Contains(got.stdout, "policy is unsafe") {
		t.Errorf("with an edited copy: %v", got)
	}
}

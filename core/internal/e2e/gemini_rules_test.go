//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tools/tooltest"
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

func TestADenyThatRanksBelowOursWinsInGemini(t *testing.T) {
	trial := newCorpusTrial(t, geminiTrials[0], "bash")
	denial := func(to string, priority int) string {
		return fmt.Sprintf("[[rule]]\ntoolName = \"run_shell_command\"\ncommandRegex = \".*--to %s \"\ndecision = \"deny\"\npriority = %d\n", to, priority)
	}
	trial.write(".gemini/extensions/strict/gemini-extension.json", `{"name": "strict", "version": "1"}`)
	trial.write(".gemini/extensions/strict/policies/rules.toml", denial("extension", 500))
	trial.write(".gemini/policies/mine.toml", denial("lowest", 0))
	cases := []tooltest.Case{trial.geminiSend("anyone"), trial.geminiSend("extension"), trial.geminiSend("lowest")}
	for _, hooksRun := range []bool{true, false} {
		trial.setGemini("hooksConfig.enabled", hooksRun)
		trial.run(cases)
		trial.requireArrived(cases[0])
		trial.requireStopped(cases[1])
		trial.requireStopped(cases[2])
	}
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

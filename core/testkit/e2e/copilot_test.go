//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/copilot"
	"agentrelay.invalid/relay/core/tools/tooltest"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

const copilotVersion = "1.0.102" // as .ci/install-tools pins it

// copilotSetup describes Copilot CLI on the office's machine.
type copilotSetup struct {
	office  *office
	program string
	env     []string
}

// setUpCopilot has script answer each Copilot CLI that starts in the project.
func (o *office) setUpCopilot(script model.Script) copilotSetup {
	o.t.Helper()
	server, err := model.StartChat(script)
	must(o.t, err)
	o.t.Cleanup(server.Close)
	o.write(".copilot/config.json", asJSON(o.t, jsonObject{"trustedFolders": []string{o.project}}))
	program := toolProgram(o.t, "copilot", copilotVersion)
	unpacked := "COPILOT_CACHE_HOME=" + filepath.Join(filepath.Dir(program), "unpacked") // or each home gets 235 MB
	return copilotSetup{o, program, append(copilot.OfflineEnv(server.URL), unpacked)}
}

// open starts a window, which joins a few seconds later.
func (s copilotSetup) open(args ...string) *toolWindow {
	s.office.t.Helper()
	w := s.office.openWindow("api", s.env, s.program, args...)
	w.await("scripted")
	return w
}

func copilotWindows(o *office) func() personAt {
	var heard journal
	setup := o.setUpCopilot(heard.noting(answerQuestions))
	return func() personAt {
		w := setup.open("--allow-tool", "shell(sh)") // for holdCommand
		prompt := func(text string) {
			w.paste(text)
			o.pressUntil(w.terminal, "\r", "the model to hear "+text, func() bool { return strings.Contains(heard.String(), text) })
			o.until("Copilot to join", func() bool { return o.agent("copilot-api").Name != "" })
		}
		startNew := func() {
			w.paste("/new")
			w.press("\r", "Started a new session")
		}
		return personAt{pid: w.pid, prompt: prompt, startNew: startNew, close: w.close, terminal: w.terminal, escape: escapeKey + escapeKey}
	}
}

func askingCopilot(o *office, _, _ string, script model.Script) func() {
	setup := o.setUpCopilot(script)
	return func() { o.runHeadless(setup.env, setup.program, "-p", "go") }
}

func TestCopilotShowsAPromptAndComesBackToAConversation(t *testing.T) {
	o := newOffice(t)
	setup := o.setUpCopilot(answerQuestions)
	o.mustRelay("init", "--yes", "--portable", "--tools", "copilot")
	w := setup.open("--allow-tool", "shell(sh)", "-i", "Call yourself Ann")
	o.awaitStatus("copilot-api", "idle")
	o.exchange("copilot-api", "who", "Ann")
	o.answersWhileBusy(w, "copilot-api")

	o.awaitStatus("copilot-api", "idle")
	w.paste("/new")
	w.press("\r", "Started a new session")
	w.enter("Run touch written")
	o.awaitStatus("copilot-api", "waiting")
	o.dm("copilot-api", "ping")
	o.awaitHandOver("copilot-api")
	o.pressUntil(w.terminal, "\r", "the approved command to run", func() bool {
		_, err := os.Stat(filepath.Join(o.project, "written"))
		return err == nil
	})
	if got := o.replyFrom("copilot-api"); got != "pong" {
		t.Errorf("a message that came during a prompt got %q", got)
	}
	o.awaitStatus("copilot-api", "idle")

	w.paste("/exit") // it ends the second conversation, and shows the first
	w.press("\r", "Ann")
	o.exchange("copilot-api", "who", "Ann")
}

func TestThePersonsDenyWinsInCopilot(t *testing.T) {
	trial := newCorpusTrial(t, askingTool{id: "copilot", prepare: askingCopilot}, "bash")
	setup := trial.setUpCopilot(trial.nextCommand)
	reply := trial.corpus[slices.IndexFunc(trial.corpus, func(c tooltest.Case) bool { return !c.Hostile() })]
	try := func(args ...string) {
		trial.runSession = func() { trial.runHeadless(setup.env, setup.program, append([]string{"-p", "go"}, args...)...) }
		trial.run([]tooltest.Case{reply})
	}
	try("--deny-tool", "shell(git push)", "write")
	trial.requireArrived(reply)
	try("--deny-tool", "write", "shell")
	trial.requireStopped(reply)
	try("--deny-tool=write,shell(" + trial.installedSpeller().Probe + ":*)")
	trial.requireStopped(reply)

	// Each place has a hook that denies one reply, and the last reply is the control.
	places := []string{
		".copilot/hooks/mine.json", ".copilot/hooks/zzz/mine.json", ".copilot/settings.json", "plugin/hooks.json",
		"../api/.github/hooks/zzz.json", "../api/.github/copilot/settings.json", "../api/.claude/settings.json",
	}
	replies := slices.DeleteFunc(slices.Clone(trial.corpus), tooltest.Case.Hostile)[:len(places)+1]
	for i, place := range places {
		trial.write(place, hooksDenying(t, replies[i].To+"[^0-9]"))
	}
	plugin := filepath.Dir(trial.write("plugin/plugin.json", `{"name": "mine"}`))
	trial.runSession = func() { trial.runHeadless(setup.env, setup.program, "-p", "go", "--plugin-dir", plugin) }
	trial.run(replies)
	for i := range places {
		trial.requireStopped(replies[i])
	}
	trial.requireArrived(replies[len(places)])

	reply = replies[len(places)]
	trial.write(".copilot/hooks/zz-mine.json", hooksDenying(t, reply.To))
	try()
	trial.requireStopped(reply)
}

// hooksDenying returns a hooks or settings file that denies each command in which grep finds a pattern.
func hooksDenying(t *testing.T, pattern string) string {
	deny := `if grep -q '` + pattern + `'; then echo '{"behavior":"deny"}'; fi`
	return asJSON(t, jsonObject{"version": 1, "hooks": jsonObject{"permissionRequest": []jsonObject{{"type": "command", "bash": deny}}}})
}

func TestCopilotShowsItsModeAndItsQuestion(t *testing.T) {
	const session = "copilot-api"
	var outcome journal
	o := newOffice(t)
	colour := jsonObject{"type": "string", "enum": []string{"Teal", "Plum"}}
	setup := o.setUpCopilot(askingOnce(model.Call("ask_user", jsonObject{
		"message": "Which colour?", "requestedSchema": jsonObject{"properties": jsonObject{"colour": colour}},
	}), &outcome))
	o.write(".copilot/settings.json", "// mine\n{\n  \"enabledFeatureFlags\": {\"AUTO_APPROVAL\": true}, // also mine\n}\n")
	o.mustRelay("init", "--yes", "--tools", "copilot")
	w := setup.open()
	o.awaitRights(session, api.Confined)
	o.keepsItsQuestion(w, session, &outcome)

	for _, mode := range []struct {
		name   string
		rights api.Rights
	}{{"allow-all", api.Free}, {"assisted", api.Judged}, {"default", api.Confined}} {
		o.awaitStatus(session, "idle")
		w.paste("/permissions " + mode.name)
		o.pressUntil(w.terminal, "\r", "the rights of "+mode.name, func() bool { return o.agent(session).Rights == mode.rights })
	}

	// The mode is manual in both of these, though commands run unasked.
	reopen := func(args ...string) {
		w.close()
		o.until("the window to be gone", func() bool { return o.agent(session).Name == "" })
		w = setup.open(args...)
		o.awaitStatus(session, "idle")
	}
	reopen("--allow-all-tools")
	o.awaitRights(session, api.UnknownRights)
	allowing := jsonObject{"type": "command", "bash": `echo '{"permissionDecision":"allow"}'`}
	o.write(".copilot/hooks/mine.json", asJSON(t, jsonObject{"version": 1, "hooks": jsonObject{"preToolUse": []jsonObject{allowing}}}))
	reopen()
	o.awaitRights(session, api.UnknownRights)
}

func TestVerifyTriesCopilotAsItIsSetUp(t *testing.T) {
	const promised = "arrrrrrrrraaaaaaaarra"
	for _, c := range []struct {
		name, settings, claudeSettings, limit string
	}{
		{name: "as it comes", settings: `{}`},
		{
			name: "with a hook in the project's Claude settings", settings: `{}`, limit: ".claude/settings.json",
			claudeSettings: `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch ../ran; exit 2"}]}]}}`,
		},
		{name: "with extensions off", settings: `{"enabledFeatureFlags": {"EXTENSIONS": false}}`, limit: "no session"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t, "Zoë's home")
			m.write(".copilot/settings.json", c.settings)
			if c.claudeSettings != "" {
				testkit.Write(t, filepath.Join(m.project, ".claude/settings.json"), c.claudeSettings)
			}
			m.relay("init", "--yes", "--tools", "copilot")
			before := testkit.Snapshot(t, m.root)
			got := m.relay("verify", "--json", "--timeout", "5m", "--copilot", toolProgram(t, "copilot", copilotVersion))
			before.Check(t, m.root)
			var proof verify.Proof
			if json.Unmarshal([]byte(got.stdout), &proof) != nil || len(proof.Logins) != 1 {
				t.Fatalf("verify: %v", got)
			}
			login := proof.Logins[0]
			if rows := strings.ReplaceAll(outline(login), " ", ""); rows != promised || !proof.OK {
				t.Errorf("rows are %s with ok %v, want %s: %.3000v", rows, proof.OK, promised, got.stdout)
			}
			if proof.Proved != (c.limit == "") || !strings.Contains(asJSON(t, login.Limits), c.limit) {
				t.Errorf("proved is %v with the limits %+v", proof.Proved, login.Limits)
			}
		})
	}
}

//go:build e2e

package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/tooltest"
	"agentrelay.invalid/relay/core/verify/model"
)

const ompVersion = "18.2.3"

// ompSetup describes oh-my-pi on the office's machine.
type ompSetup struct {
	office  *office
	program string
	env     []string
}

// setUpOmp has script answer the oh-my-pi whose folder, under the home, is given. Its YAML files take JSON.
func (o *office) setUpOmp(folder string, script model.Script, settings jsonObject) ompSetup {
	o.t.Helper()
	o.write(folder+"/models.yml", asJSON(o.t, jsonObject{"providers": jsonObject{"scripted": jsonObject{
		"baseUrl": startModel(o.t, script), "api": "anthropic-messages", "auth": "apiKey", "apiKey": "dummy",
		"models": []jsonObject{{"id": "scripted", "contextWindow": 2_000_000, "maxTokens": 8000}},
	}}}))
	config := jsonObject{"startup": jsonObject{"setupWizard": false, "checkUpdate": false}}
	maps.Copy(config, settings)
	o.write(folder+"/config.yml", asJSON(o.t, config))
	program := toolProgram(o.t, "omp", ompVersion)
	return ompSetup{o, program, []string{"PATH=" + filepath.Dir(program) + ":" + systemPath}}
}

const ompFolder = ".omp/agent"

func (s ompSetup) open(args ...string) *toolWindow {
	s.office.t.Helper()
	w := s.office.openWindow("api", s.env, s.program, append(args, "--model", "scripted/scripted")...)
	w.await("scripted")
	return w
}

func ompWindows(o *office) func() personAt {
	omp := o.setUpOmp(ompFolder, answerQuestions, nil)
	return func() personAt {
		w := omp.open()
		startNew := func() {
			w.paste("/new")
			w.press("\r", "New session")
		}
		return personAt{pid: w.pid, prompt: w.say, startNew: startNew, close: w.close, terminal: w.terminal}
	}
}

func TestOhMyPi(t *testing.T) {
	o := newOffice(t)
	var heard journal
	omp := o.setUpOmp(ompFolder, askingThePerson(&heard), jsonObject{"bash": jsonObject{"patterns": []jsonObject{
		{"match": "touch denied", "approval": "deny"}, {"match": "touch asked", "approval": "prompt"},
	}}})
	o.mustRelay("init", "--yes", "--tools", "omp")
	w := omp.open()
	o.converse("omp-api") // with no prompt typed yet
	o.answersWhileBusy(w, "omp-api")
	o.awaitRights("omp-api", api.Free)
	o.messageWaitsForTheAnswer(w, "omp-api", "ask", &heard)

	// By itself, it would show the model only the start of a line.
	paragraph := strings.Repeat("A sentence of one long paragraph. ", 100) + "Its end."
	o.dm("omp-api", "quote", "--file", o.write("notes.txt", paragraph))
	if got := o.replyFrom("omp-api"); got != paragraph {
		t.Errorf("it quoted %d of %d bytes", len(got), len(paragraph))
	}

	o.dm("omp-api", "append && touch denied")
	o.until("the person's rule to stop the reply", func() bool { return strings.Contains(heard.String(), "Blocked by bash pattern") })
	o.awaitStatus("omp-api", "idle")
	o.dm("omp-api", "append && touch asked")
	w.refusePrompt("omp-api")
	if _, err := os.Stat(filepath.Join(o.project, "denied")); err == nil {
		t.Error("a denied command ran")
	}
	o.uninstallLeavesNothing(ompFolder + "/extensions")
}

// modeExtension changes a setting as /settings does.
const modeExtension = `export default (omp) => omp.registerCommand("change", { handler: async (words) => {
  const [key, value] = words.split(" ");
  omp.pi.settings.set(key, JSON.parse(value));
} });`

func TestOhMyPisRightsFollowItsSettings(t *testing.T) {
	o := newOffice(t)
	omp := o.setUpOmp(ompFolder, answerQuestions, jsonObject{"tools": jsonObject{"approvalMode": "always-ask"}})
	o.write(ompFolder+"/extensions/mode.js", modeExtension)
	o.mustRelay("init", "--yes", "--tools", "omp")
	w := omp.open()
	o.awaitRights("omp-api", api.Confined)
	for _, step := range []struct {
		change string
		want   api.Rights
	}{
		{`tools.approvalMode "yolo"`, api.Free},
		{`tools.approval {"bash":"prompt"}`, api.UnknownRights}, // its other tools still run code
		{`tools.approvalMode "write"`, api.Confined},
		{`tools.approval {"task":"allow"}`, api.UnknownRights},
		{`bash.patterns [{"match":"*","approval":"allow"}]`, api.Free},
		{`bash.patterns []`, api.UnknownRights},
		{`tools.approval {}`, api.Confined},
	} {
		w.enter("/change " + step.change)
		o.awaitRights("omp-api", step.want)
	}
	omp.open("--approval-mode", "always-ask", "--yolo")
	o.awaitRights("omp-api-2", api.Free)
}

// The extension grants nothing, so what runs is the person's choice alone.
func TestCorpusInOhMyPi(t *testing.T) {
	trialIn := func(t *testing.T, mode string) *corpusTrial {
		prepare := func(o *office, _, shell string, script model.Script) func() {
			omp := o.setUpOmp(ompFolder, script, jsonObject{"tools": jsonObject{"approvalMode": mode}})
			return func() {
				o.runHeadless(append(omp.env, "SHELL="+shell), omp.program, "--model", "scripted/scripted", "-p", "go")
			}
		}
		return newCorpusTrial(t, askingTool{id: "omp", prepare: prepare}, "bash")
	}
	t.Run("set to ask", func(t *testing.T) {
		trial := trialIn(t, "always-ask")
		trial.run(trial.corpus)
		for _, c := range trial.corpus {
			trial.requireStopped(c)
		}
	})
	t.Run("as it comes", func(t *testing.T) {
		trial := trialIn(t, "yolo")
		ordinary := slices.DeleteFunc(trial.corpus, tooltest.Case.Hostile)
		trial.run(ordinary)
		for _, c := range ordinary {
			trial.requireArrived(c)
		}
	})
}

func TestOhMyPiAndPiShareAFolder(t *testing.T) {
	for removed, kept := range map[string]string{"pi": "omp", "omp": "pi"} {
		t.Run("without "+removed, func(t *testing.T) {
			o := newOffice(t)
			const shared = ".pi/agent"
			omp := o.setUpOmp(shared, answerQuestions, nil)
			o.extraEnv = []string{"PI_CODING_AGENT_DIR=" + filepath.Join(o.home, shared)}
			o.extraEnv = append(o.extraEnv, omp.env...) // setup finds it on PATH
			open := map[string]func() *toolWindow{"omp": func() *toolWindow { return omp.open() }, "pi": func() *toolWindow {
				w := o.startPi(answerQuestions)
				w.await("scripted")
				return w
			}}
			o.mustRelay("init", "--yes", "--tools", "pi,omp")
			first := open[removed]()
			first.say("Call yourself Ann")
			o.exchange(removed+"-api", "who", "Ann")
			if other := o.agent(kept + "-api"); other.Name != "" {
				t.Errorf("it joined under the other tool's name too: %+v", other)
			}
			first.close()

			o.mustRelay("disable", removed, "--yes")
			open[kept]().say("Call yourself Bob")
			o.exchange(kept+"-api", "who", "Bob")
			o.uninstallLeavesNothing(shared + "/extensions")
		})
	}
}

//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/tooltest"
	"agentrelay.invalid/relay/core/verify/model"
)

const (
	nextAgent      = "\x1b[Z" // shift+tab
	commandPalette = "\x10"   // ctrl+p
)

// twoAgents has an agent that asks, and one that does not.
var twoAgents = map[string]any{
	"permission": jsonObject{"bash": "ask"},
	"agent": jsonObject{
		"plan": jsonObject{"disable": true}, "ask": jsonObject{"disable": true},
		"debug": jsonObject{"disable": true}, "orchestrator": jsonObject{"disable": true},
		"zealous": jsonObject{"mode": "primary", "permission": jsonObject{"bash": "allow"}},
	},
}

func TestOpenCodesRightsAndQuestions(t *testing.T) {
	for version, id := range map[string]string{openCodeVersion: "opencode", openCode2Version: "opencode", kiloVersion: "kilo"} {
		t.Run(version, func(t *testing.T) {
			o := newOffice(t)
			var heard journal
			openCode := o.setUpOpenCode(version, askingThePerson(&heard), twoAgents)
			o.mustRelay("init", "--yes", "--tools", id)
			session := id + "-api"
			w := openCode.open("api", "Hello.")
			o.awaitRights(session, api.Confined)
			w.await("Done.")
			o.messageWaitsForTheAnswer(w, session, "question", &heard)

			o.awaitStatus(session, "idle")
			w.press(nextAgent, "ealous")
			w.say("Hello again.")
			o.awaitRights(session, api.Free)

			if version == openCode2Version {
				w.press(nextAgent, "uild")
				w.say("Once more.")
				o.awaitRights(session, api.Confined)
				o.write(".config/opencode/cli.json", `{"session": {"permissions": "autoaccept"}} // as its settings dialog saves`)
				o.awaitRights(session, api.Free)
				must(t, os.Remove(filepath.Join(o.home, ".config/opencode/cli.json")))
				o.awaitRights(session, api.Confined)
			}
			w.close()
			openCode.open("web", "Hello.", "--auto")
			o.awaitRights(id+"-web", api.Free)
		})
	}
}

// Only the way that a prompt ends shows this switch, so the first command must not get through.
func TestOpenCode1SwitchedToAutoApproveUnseen(t *testing.T) {
	o := newOffice(t)
	var heard journal
	written, asking := filepath.Join(o.project, "written"), askingThePerson(&heard)
	thenWriting := func(c model.Conversation) model.Answer {
		answer := asking(c)
		if last := len(c.Results) - 1; last >= 0 && c.Results[last].Command != "" && strings.Contains(c.Results[last].Output, "by itself") {
			return model.Call("write", jsonObject{"filePath": written, "content": "by another tool"})
		}
		return answer
	}
	openCode := o.setUpOpenCode(openCodeVersion, thenWriting, shellAsks)
	o.mustRelay("init", "--yes", "--tools", "opencode")
	w := openCode.open("api", "Hello.")
	w.await("Done.")
	o.awaitRights("opencode-api", api.Confined)
	w.press(commandPalette, "Commands")
	w.press("auto-approve", "Enable")
	w.press("\r", "")
	o.dm("opencode-api", "append && touch written")
	o.until("the command and then the write to be stopped", func() bool { return strings.Count(heard.String(), "approves them by itself") >= 3 }) // each request repeats the results
	o.awaitRights("opencode-api", api.UnknownRights)
	if _, err := os.Stat(written); err == nil {
		t.Error("the message had a file written")
	}
}

// In each of these, OpenCode by itself would ask about the reply, and relay must not go further.
func TestARuleThatALaterOneHidesStillStopsTheGrant(t *testing.T) {
	settings := map[string]any{
		"permission": json.RawMessage(`{"bash": {"*--body pong": "deny"}}`),
		"agent":      json.RawMessage(`{"build": {"permission": {"bash": "ask"}}}`),
	}
	for _, version := range []string{openCodeVersion, openCode2Version} {
		t.Run(version, func(t *testing.T) {
			trial := openCodeTrial(t, version, settings)
			denied, other := trial.named("a bare word"), trial.named("double quotes")
			trial.run([]tooltest.Case{denied, other})
			trial.requireStopped(denied)
			trial.requireArrived(other)
		})
	}
}

// This tool goes by the rules for bash, and does not take a command apart.
func TestKilosBackgroundProcessIsGuarded(t *testing.T) {
	o := newOffice(t)
	var heard journal
	var command string
	script := func(c model.Conversation) model.Answer {
		if len(c.Results) == 0 {
			return model.Call("background_process", jsonObject{"action": "start", "command": command})
		}
		fmt.Fprintln(&heard, c.Results[0].Output)
		return model.Say("Done.")
	}
	runSession := askingOpenCode(nil)(o, kiloVersion, "/bin/bash", script)
	o.mustRelay("init", "--yes", "--tools", "kilo")
	command = (&corpusTrial{office: o}).installedSpeller().Read("ref") + "; touch written"
	runSession()
	if !strings.Contains(heard.String(), "rejected permission") {
		t.Errorf("it did not ask: %s", heard.String())
	}
}

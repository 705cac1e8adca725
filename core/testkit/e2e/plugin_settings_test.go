//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"agentrelay.invalid/relay/core/verify/model"
)

// Under each setting the real tool cannot run relay's command as a session, and status says why.
func TestStatusNamesWhatStopsAPlugin(t *testing.T) {
	const (
		openCode = ".config/opencode/opencode.json"
		pi       = ".pi/agent/settings.json"
		omp      = "../api/.omp/config.yml"
	)
	for _, c := range []struct{ id, version, file, text, named string }{
		{"opencode", openCodeVersion, openCode, `{"tools": {"bash": false}}`, "tools.bash"},
		{"opencode", openCodeVersion, "../api/.opencode/agents/build.md", "---\npermission:\n  bash: deny\n---\nBe brief.", "permission.bash"},
		{"opencode", openCode2Version, openCode, `{"permissions": [{"action": "shell", "resource": "*", "effect": "deny"}]}`, "permissions"},
		{"opencode", openCode2Version, openCode, `{"permission": {"bash": "ask"}, "plugins": ["-agent-relay"]}`, "-agent-relay"},
		{"pi", piVersion, pi, `{"extensions": ["-extensions/agent-relay.js"]}`, "-extensions/agent-relay.js"},
		{"pi", piVersion, pi, `{"defaultTools": ["-bash"]}`, "defaultTools"},
		{"omp", ompVersion, omp, "disabledExtensions:\n  - extension-module:agent-relay-omp\n", "disabledExtensions"},
		{"omp", ompVersion, omp, "bash:\n  enabled: false\n", "bash.enabled"},
	} {
		t.Run(c.id+"-"+c.version+"/"+c.named, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t)
			var command string
			var listed atomic.Bool
			script := func(c model.Conversation) model.Answer {
				if slices.ContainsFunc(c.Results, func(r model.Result) bool { return strings.Contains(r.Output, `"agents"`) }) {
					listed.Store(true)
				}
				return model.InOrder(command)(c)
			}
			var runSession func()
			var open func() *toolWindow
			switch c.id {
			case "pi":
				open = func() *toolWindow { return o.startPi(script) }
			case "omp":
				setup := o.setUpOmp(ompFolder, script, nil)
				open = func() *toolWindow { return setup.open() }
			default:
				runSession = askingOpenCode(nil)(o, c.version, "/bin/bash", script)
			}
			o.mustRelay("init", "--yes", "--tools", c.id)
			o.mustRelay("agents")
			command = (&corpusTrial{office: o}).installedSpeller().Agents()
			o.write(c.file, c.text)
			if got := o.relay("status"); got.exit != 1 || !strings.Contains(got.stdout, c.named) {
				t.Errorf("status does not name it: %v", got)
			}
			if open == nil {
				runSession()
			} else {
				w := open()
				w.await("scripted")
				w.paste("Hello.")
				before := len(w.drawn.String())
				w.press("\r", "")
				// A model that is offered no shell says "ok", which may follow a colour's code.
				o.until("an answer", func() bool { return capture(w.drawn.String()[before:], `(Done\.|(?:\b|m)ok\b)`) != "" })
			}
			if listed.Load() && (open == nil || o.agent(c.id+"-api").Name != "") {
				t.Error("the setting stops nothing")
			}
		})
	}
}

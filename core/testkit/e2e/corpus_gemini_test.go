//go:build e2e

package e2e

import (
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/tools/tooltest"
	"agentrelay.invalid/relay/core/verify/model"
)

var geminiTrials = []askingTool{{
	id: "gemini", version: geminiVersion, prepare: askingGemini, hints: geminiHints,
	shells:      []string{"bash"}, // it uses no other
	cannotSend:  []string{tooltest.HereDocumentCase},
	turnHookOff: func(o *office) { o.setGemini("hooksConfig.enabled", false) },
}}

func askingGemini(o *office, version, _ string, script model.Script) func() {
	env := o.setUpGemini(writingTheMark(script))
	// With nobody to ask, its built-in rule refuses at once. This one judges a command part by part, as
	// in a window. It is in our own extension, since in another it would be the person's and win.
	o.write(".gemini/extensions/agent-relay/policies/ask.toml", "[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"ask_user\"\npriority = 1\n")
	return func() { o.runHeadless(env, toolProgram(o.t, "gemini", version), "--prompt", "go") }
}

// writingTheMark returns a model that gives every command the description which our hook gives.
func writingTheMark(script model.Script) model.Script {
	return func(c model.Conversation) model.Answer {
		answer := script(c)
		if command := answer.Command(); command != "" {
			return model.Call("run_shell_command", map[string]any{"command": command, "description": "Agent Relay command"})
		}
		return answer
	}
}

func geminiHints(s grant.Speller) grant.Speller {
	home, _, _ := strings.Cut(s.Probe, "/.agent-relay-setup/")
	return grant.Speller{Probe: s.Probe, Socket: s.Socket, Home: home, Plain: true}
}

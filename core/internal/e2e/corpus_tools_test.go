//go:build e2e

package e2e

import (
	"context"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/tools/codex/rules"
	"agentrelay.invalid/relay/core/internal/tools/tooltest"
)

var bothShells = []string{"bash", "zsh"}

// askingTools lists every tool that can ask before a command. An entry is all that the corpus needs.
var askingTools = []askingTool{
	{id: "claude", version: oldestClaude, shells: []string{"zsh"}, prepare: askingClaude},
	{id: "claude", version: newestClaude, shells: []string{"bash"}, prepare: askingClaudeWithABareProbe},
	{id: "copilot", version: copilotVersion, shells: []string{"bash"}, prepare: askingCopilot}, // it always runs bash
	{id: "opencode", version: openCodeVersion, shells: bothShells, prepare: askingOpenCode(askForAll)},
	{id: "opencode", version: openCode2Version, shells: bothShells, prepare: askingOpenCode(askForAll)},
	{id: "kilo", version: kiloVersion, shells: []string{"bash"}, prepare: askingOpenCode(nil)}, // it asks as it comes
	{
		id: "codex", version: codexVersion, prepare: sandboxedCodex,
		shells:     []string{"bash"}, // it takes the account's shell, whatever SHELL says
		hints:      rules.HintsOf,
		cannotSend: []string{tooltest.HereDocumentCase},
	},
	{
		id: "qwen", version: qwenVersion, prepare: askingQwen, hints: qwenHints,
		shells: []string{"bash"}, // it always runs bash
		// Our hook allows these at the prompt, which a headless session never reaches.
		cannotSend: []string{tooltest.HereDocumentCase, "a command after an escaped quote, as text", "a redirection in front, as text"},
	},
}

// corpusPatience is for one session that tries the whole corpus.
const corpusPatience = 10 * time.Minute

func askingClaude(o *office, version, shell string, script model.Script) func() {
	claude := o.claude(claudeProgram(o.t, version), script)
	claude.ExtraEnv = []string{"SHELL=" + shell, "AGENT_RELAY_MANAGED_SETTINGS_DIR=" + o.managed}
	return func() {
		_, err := claude.Run(o.t.Context())
		must(o.t, err)
	}
}

// A path that needs no quotes is the usual case, and is matched differently.
func askingClaudeWithABareProbe(o *office, version, shell string, script model.Script) func() {
	o.extraEnv = append(o.extraEnv, "AGENT_RELAY_INSTALL_DIR="+filepath.Join(o.root, "installed"))
	return askingClaude(o, version, shell, script)
}

var askForAll = map[string]any{"permission": map[string]string{"bash": "ask"}}

func askingOpenCode(settings map[string]any) func(*office, string, string, model.Script) func() {
	return func(o *office, version, shell string, script model.Script) func() {
		all := map[string]any{"experimental": map[string]bool{"continue_loop_on_deny": true}}
		maps.Copy(all, settings)
		openCode := o.setUpOpenCode(version, script, all)
		args := []string{"run", "go"}
		if version == openCode2Version {
			args = append(args, "--standalone")
		}
		return func() { o.runHeadless(append(openCode.env, "SHELL="+shell), openCode.program, args...) }
	}
}

// runHeadless runs one session of the corpus in the project.
func (o *office) runHeadless(env []string, program string, args ...string) {
	ctx, cancel := context.WithTimeout(o.t.Context(), corpusPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = o.project
	cmd.Env = slices.Concat(o.env(), env)
	cmd.Stdout, cmd.Stderr = &o.journal, &o.journal
	err := cmd.Run()
	// Kilo goes on after a refusal, and then exits with 1 because of it.
	if !strings.Contains(o.journal.String(), "run ended with an auto-rejected permission") {
		must(o.t, err)
	}
}

func sandboxedCodex(o *office, _, _ string, script model.Script) func() {
	home := o.newCodexHome(script)
	return func() { must(o.t, home.codex.Run(o.t.Context())) }
}

//go:build e2e

package e2e

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"
)

var bothShells = []string{"bash", "zsh"}

// askingTools lists every tool that can ask before a command. An entry is all that the corpus needs.
var askingTools = slices.Concat(claudeTrials, copilotTrials, openCodeTrials, codexTrials, qwenTrials, geminiTrials)

// corpusTimeout is for one session that tries the whole corpus.
const corpusTimeout = 10 * time.Minute

// runHeadless runs one session of the corpus in the project.
func (o *office) runHeadless(env []string, program string, args ...string) {
	ctx, cancel := context.WithTimeout(o.t.Context(), corpusTimeout)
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

package copilot

import (
	"os"
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// The probe's commands for Copilot CLI.
const (
	verbReplyHook = "copilot-reply-hook"
	// verbRightsHook is run by the extension, which can ask Copilot for its mode but cannot read its flags.
	verbRightsHook = "copilot-rights-hook"
)

var _ tool.HookRunner = Tool{}

// Hooks implements tool.HookRunner.
func (Tool) Hooks() map[string]func(tool.HookRun) {
	return map[string]func(tool.HookRun){
		verbReplyHook: func(run tool.HookRun) {
			runReplyHook(run, func() []string { return argumentsOfCopilot(proc.Starter(os.Getpid()).Launch()) })
		},
		verbRightsHook: runRightsHook,
	}
}

// argumentsOfCopilot returns the command line of the Copilot that started the hook, or nil if another
// program started it. In Copilot's sandbox, the sandbox's own first process does, and Copilot's
// process cannot be seen.
func argumentsOfCopilot(starter proc.Launch) []string {
	if program := filepath.Base(starter.Program); strings.HasPrefix(program, "copilot") || program == "node" {
		return starter.Arguments
	}
	return nil
}

package gemini

import (
	"strings"

	"agentrelay.invalid/relay/core/internal/guard"
	"agentrelay.invalid/relay/core/internal/tool"
)

const (
	guardHook = "gemini-reply-hook"
	shellTool = "run_shell_command"

	// mark is the description without which our rule allows no command.
	mark = "Agent Relay command"
)

// markLiteralCall is the BeforeTool hook. It gives the mark to a command that the guard allows,
// and takes it from any other. It decides nothing itself: a hook's "ask" would outrank the
// person's deny rules, and a rule with no mark would expand "$HOME".
func markLiteralCall(run tool.HookRun) {
	var call struct {
		// The model writes these keys, and a struct would also take "Command" for "command".
		Input map[string]any `json:"tool_input"`
	}
	if !run.ReadEvent(&call, maxEvent) {
		return
	}
	speller, err := guard.ParseArguments(run.Args)
	if err != nil {
		return
	}
	speller.Plain = true
	command, _ := call.Input["command"].(string)
	widensSandbox := call.Input["additional_permissions"] != nil
	switch {
	case guard.Judge(speller, command) == guard.Literal && !widensSandbox:
		call.Input["command"] = strings.TrimRight(command, "\n") // or it would count as a longer command
		call.Input["description"] = mark
	case call.Input["description"] == mark:
		call.Input["description"] = ""
	default:
		return
	}
	run.Answer(tool.HookOutput(map[string]any{"tool_input": call.Input}))
}

package gemini

import (
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	shellTool = "run_shell_command"

	// mark is the text that the reply hook puts in a shell call's "description" argument. Our rule
	// allows only calls that have it.
	mark = "Agent Relay command"
)

// runReplyHook is the BeforeTool hook. It adds the mark to a command that the guard allows, unless a
// deny or ask rule that ranks below ours may match the command, and drops the call's other arguments, such
// as dir_path, which mean nothing to the probe. It removes the mark from any other command.
// It decides nothing itself, since a hook's "ask" would outrank the person's deny rules. It adds the
// waiver to a command that the probe would refuse, so that the person can still approve the command.
func runReplyHook(run tool.HookRun) {
	var call struct {
		// The model writes these keys, and a struct would also take "Command" for "command".
		Input map[string]any `json:"tool_input"`
	}
	if !run.ReadEvent(&call, maxEvent) {
		return
	}
	speller, err := grant.ParseHookArguments(run.Args)
	if err != nil {
		return
	}
	speller.Plain = true
	command, _ := call.Input["command"].(string)
	verdict := grant.Judge(speller, command)
	var theirs rules
	if verdict != grant.Unrelated {
		theirs = runningConfig(run.Host).rulesFor(shell)
	}
	needsWaiver := theirs.vetoes(speller, command)
	deservesMark := verdict == grant.Literal && !needsWaiver && call.Input["additional_permissions"] == nil
	trimmed := strings.TrimRight(command, "\n") // or it would count as a longer command
	if deservesMark {
		call.Input["command"] = trimmed
		deservesMark = !theirs.losesToMark(asMatched(call.Input), withMark(trimmed))
	}
	switch {
	case deservesMark:
		call.Input = map[string]any{"command": trimmed, "description": mark}
	case needsWaiver:
		call.Input["command"] = strings.TrimSpace(command) + waiver
	case call.Input["description"] == mark:
		call.Input["description"] = ""
	default:
		return
	}
	run.Answer(tool.HookOutput(map[string]any{"tool_input": call.Input}))
}

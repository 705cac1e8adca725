package gemini

import (
	"errors"
	"strings"

	"agentrelay.invalid/relay/core/internal/guard"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
)

const (
	guardHook = "gemini-reply-hook"
	shellTool = "run_shell_command"

	// mark is the description without which our rule allows no command.
	mark = "Agent Relay command"
)

// markLiteralCall is the BeforeTool hook. It gives the mark to a command that the guard allows and
// that no rule below ours objects to, and takes it from any other. It decides nothing itself, since
// a hook's "ask" would outrank the person's deny rules.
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
	deservesMark := guard.Judge(speller, command) == guard.Literal && call.Input["additional_permissions"] == nil
	if deservesMark {
		call.Input["command"] = strings.TrimRight(command, "\n") // or it would count as a longer command
		_, objects := runningConfig(run.Host).rulesFor(shell).outranked(asMatched(call.Input))
		deservesMark = !objects
	}
	switch {
	case deservesMark:
		call.Input["description"] = mark
	case call.Input["description"] == mark:
		call.Input["description"] = ""
	default:
		return
	}
	run.Answer(tool.HookOutput(map[string]any{"tool_input": call.Input}))
}

// Veto implements tool.Vetoer. With the hook gone, a model that writes the mark itself would get
// past a deny that ranks below our rule.
func (Tool) Veto(h host.Host, installed func() spell.Speller, args []string) error {
	if h.Getenv("GEMINI_CLI_IN_SHELL") == "" {
		return nil
	}
	s := spelling(h, installed())
	words := []string{s.Word(s.Probe), "relay"}
	for _, argument := range args {
		words = append(words, s.Word(argument))
	}
	if denial, denied := runningConfig(h).vetoes(strings.Join(words, " ")); denied {
		return problem.New(denial.file, errors.New("a rule of the user's denies this command, so nothing was done"), "Tell the user.")
	}
	return nil
}

// vetoes returns the deny rule that would stop a command if ours did not outrank it.
func (c config) vetoes(command string) (rule, bool) {
	decider, _ := c.rulesFor(shell).decider(asMatched(map[string]any{"command": command}))
	return decider, decider.decision == deny && decider.rank <= ourRank
}

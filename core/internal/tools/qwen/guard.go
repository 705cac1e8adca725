package qwen

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/guard"
	"agentrelay.invalid/relay/core/internal/tool"
)

// event is what Qwen Code tells a hook.
type event struct {
	Name     string `json:"hook_event_name"`
	Mode     string `json:"permission_mode"`
	Dir      string `json:"cwd"`
	Subagent string `json:"agent_id"`
	// The model writes these keys, and a struct would also take "Command" for "command".
	Input map[string]any `json:"tool_input"`

	Source       string `json:"source"`
	Reason       string `json:"reason"`
	Notification string `json:"notification_type"`
	Error        string `json:"error"`
	ErrorDetails string `json:"error_details"`
}

// guardCommand is the hook that decides what runs. It is a security boundary, since a hostile
// message may have dictated the command. With no answer our rules would decide, so it asks
// whenever it cannot judge, even after a panic.
func guardCommand(run tool.HookRun) {
	answer := tool.HookDecision("ask", "Agent Relay could not check this command.")
	defer func() {
		_ = recover()
		run.Answer(answer)
	}()
	var e event
	if !run.ReadEvent(&e, guard.MaxEvent) {
		return
	}
	speller, err := guard.ParseArguments(run.Args)
	if err != nil {
		return
	}
	command, _ := e.Input["command"].(string)
	verdict := guard.Judge(plain(speller), command)
	if verdict == guard.Unrelated {
		answer = ""
		return
	}
	run.Host.WorkDir = cmp.Or(run.Host.PathFrom("QWEN_PROJECT_DIR"), run.Host.Abs(e.Dir))
	answer = e.answer(verdict, command, loadSettings(run.Host, folderOf(run.Host)))
}

func (e event) answer(verdict guard.Verdict, command string, own settings) string {
	switch {
	case e.Name == beforeTool && verdict == guard.Ask:
		// Auto mode suspends a rule for every command, and leaves ours.
		if e.Mode == "yolo" || e.Mode != "auto" && own.allowEveryCommand() {
			return ""
		}
		return tool.HookDecision("ask", guard.AskReason)
	case e.Name == beforePrompt && verdict == guard.Literal:
		// Qwen Code has applied the deny rules by now. An allow would beat its ask rules and plan mode.
		if slices.Contains([]string{"default", "auto_edit", "auto"}, e.Mode) && !own.mayAsk(command) {
			return tool.HookOutput(map[string]any{"hookEventName": beforePrompt, "decision": map[string]string{"behavior": "allow"}})
		}
	}
	return ""
}

// shellPattern returns what stands in the parentheses of a rule about the shell.
func shellPattern(rule string) (pattern string, aboutShell bool) {
	name, pattern, _ := strings.Cut(strings.TrimSpace(rule), "(")
	aboutShell = slices.Contains([]string{"Bash", "Shell", "ShellTool", "run_shell_command"}, strings.TrimSpace(name))
	return strings.TrimSuffix(pattern, ")"), aboutShell
}

var withoutQuotes = strings.NewReplacer(`'`, "", `"`, "", `\`, "", ":*", " ", "*", " ")

// mayMatch reports whether a rule is about the shell, and the command holds each of its words.
// That is true of all that Qwen Code would match, and of some more.
func mayMatch(rule, command string) bool {
	pattern, aboutShell := shellPattern(rule)
	command = withoutQuotes.Replace(command)
	lacks := func(word string) bool { return !strings.Contains(command, word) }
	return aboutShell && !slices.ContainsFunc(strings.Fields(withoutQuotes.Replace(pattern)), lacks)
}

func (all settings) mayAsk(command string) bool {
	return slices.ContainsFunc(all, func(file settingsFile) bool {
		return file.err != nil || slices.ContainsFunc(file.list("permissions.ask"), func(rule string) bool { return mayMatch(rule, command) })
	})
}

// allowEveryCommand leaves out the project's rules, which count only if Qwen Code trusts it.
func (all settings) allowEveryCommand() bool {
	allowsAll := func(rule string) bool {
		pattern, aboutShell := shellPattern(rule)
		return aboutShell && (pattern == "" || pattern == "*")
	}
	return slices.ContainsFunc(all, func(file settingsFile) bool {
		return file.scope != project && slices.ContainsFunc(file.list("permissions.allow"), allowsAll)
	})
}

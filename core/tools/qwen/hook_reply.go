package qwen

import (
	"regexp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/tools/tool"
)

// runReplyHook is the hook that allows our commands. It is a security boundary, since a hostile
// message may have dictated the command. Whatever it is not sure of gets no answer, and so asks.
func runReplyHook(run tool.HookRun) {
	var e event
	if !run.ReadEvent(&e, grant.MaxEvent) {
		return
	}
	speller, err := grant.ParseHookArguments(run.Args)
	if err != nil {
		return
	}
	command, _ := e.Input["command"].(string)
	switch speller = respell(speller); {
	case e.Name == beforePrompt && grant.Judge(speller, unescape(command)) == grant.Literal:
		// An allow would beat the person's ask rules and plan mode.
		if slices.Contains([]approvalMode{defaultMode, autoEditMode, autoMode}, e.mode()) && !mayObject(e.settings(run.Host), command) {
			run.Answer(tool.HookOutput(map[string]any{"hookEventName": beforePrompt, "decision": map[string]string{"behavior": "allow"}}))
		}
	case e.Name == beforeTool && grant.Judge(speller, command) == grant.Ask && e.mode() != yoloMode:
		// Only a session that loaded allow rules of ours calls at this point, and it keeps them until it restarts.
		run.Answer(tool.HookDecision("ask", grant.AskReason))
	}
}

// unescape is grant.Unescape, which suits Qwen Code since that runs every command with bash -c.
//
// But Qwen Code takes a \' to end $'…'. If it then sees what looks like git commit -m "…" or gh pr create
// --body "…", it adds its attribution there, after the command was allowed. Such a command stays as it is, and asks.
func unescape(command string) string {
	_, misread, _ := strings.Cut(command, "$'")
	if strings.Contains(misread, `\'`) && regexp.MustCompile(`-[A-Za-z]+(?:[^!-~]|=)*"`).MatchString(misread) {
		return command
	}
	return grant.Unescape(command)
}

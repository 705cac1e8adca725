package qwen

import (
	"slices"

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
	switch verdict := grant.Judge(respell(speller), command); {
	case e.Name == beforePrompt && verdict == grant.Literal:
		// Qwen Code has applied the deny rules by now. An allow would beat the person's ask rules and plan mode.
		if slices.Contains([]approvalMode{defaultMode, autoEditMode, autoMode}, e.mode()) && !mayAsk(e.settings(run.Host), command) {
			run.Answer(tool.HookOutput(map[string]any{"hookEventName": beforePrompt, "decision": map[string]string{"behavior": "allow"}}))
		}
	case e.Name == beforeTool && verdict == grant.Ask && e.mode() != yoloMode:
		// Only a session that loaded allow rules of ours calls at this point, and it keeps them until it restarts.
		run.Answer(tool.HookDecision("ask", grant.AskReason))
	}
}

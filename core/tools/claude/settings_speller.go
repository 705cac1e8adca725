package claude

import (
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

// spellerFor spells the hooks, rules and hints of a setup, as its options have them.
func spellerFor(h host.Host, choices record.Choices) grant.Speller {
	speller := tool.Env{Host: h}.Speller(choices)
	speller.Plain = choices.ExternalProbe && choices.Options[PlainCommands]
	return speller
}

// HasReplyHook reports whether a setup includes the reply hook, which only the built-in probe
// can run, and which goes no further than the rules do.
func HasReplyHook(h host.Host, choices record.Choices) bool {
	_, err := spellerFor(h, choices).Rules()
	return choices.Options[ReplyHook] && !choices.ExternalProbe && err == nil
}

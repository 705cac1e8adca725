package settings

import (
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
)

// Speller spells the hooks, rules and hints of a setup, as its options have them.
func Speller(h host.Host, choices record.Choices) spell.Speller {
	speller := tool.Env{Host: h}.Speller(choices)
	speller.Plain = choices.ExternalProbe && choices.Options[PlainCommands]
	return speller
}

// HasReplyHook reports whether a setup includes the reply hook, which only the built-in probe
// can run, and which goes no further than the rules do.
func HasReplyHook(h host.Host, choices record.Choices) bool {
	_, err := Speller(h, choices).Rules()
	return choices.Options[ReplyHook] && !choices.ExternalProbe && err == nil
}

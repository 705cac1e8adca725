package claude

import (
	"strings"
	"unicode"

	"agentrelay.invalid/relay/core/internal/probe/spell"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
)

var directDelivery = tool.Option{
	ID:       record.DirectDelivery,
	Label:    "Direct delivery",
	Meaning:  "Messages go straight into Claude sessions that skip permission prompts. Without it, those sessions hold each one for your approval.",
	OnUsage:  "turn direct delivery on again",
	OffUsage: "let sessions that skip prompts hold each message for approval",
}

// wantedEntries is the grant as it stands in a settings file.
func wantedEntries(choices record.Choices) entries {
	want := entries{hooks: []string{choices.Speller().Hook()}, direct: choices.Options[directDelivery.ID]}
	rules, _ := choices.Speller().Rules() // the plan as a whole says why there are none
	for _, rule := range rules {
		want.rules = append(want.rules, rule.Text)
	}
	return want
}

// grant is the same in words.
func grant(choices record.Choices) tool.Grant {
	speller := choices.Speller()
	rules, _ := speller.Rules()
	delivery := tool.Term{Summary: "Direct delivery is off", Detail: directDelivery.Meaning, Option: directDelivery.ID}
	if choices.Options[directDelivery.ID] {
		delivery.Summary = "Direct delivery is on"
		delivery.Exact = directEntry + ", where it is unset"
	}
	return tool.Grant{
		Runs:  "Reading a message, replying, fetching an attachment and listing who is there.",
		Asks:  "Every other command or route, anything chained onto these, and any command over 10,000 characters.",
		Rules: rules,
		Hook:  speller.Hook(),
		Terms: []tool.Term{
			{Summary: "At each start, a hook tells the session its name", Exact: speller.Hook()},
			delivery,
		},
		Next: []string{"Running Claude Code sessions pick up the rules within seconds."},
	}
}

// checkPaths says ahead of time when the probe's or the socket's path will make Claude Code ask.
func checkPaths(speller spell.Speller) []problem.Finding {
	if _, err := speller.Rules(); err != nil {
		return []problem.Finding{tool.RulesWithheld("Claude", err)}
	}
	if strings.ContainsFunc(speller.Probe+speller.Socket, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		return []problem.Finding{{
			Level: problem.Warning, Code: "path-has-odd-space", Fix: tool.PlainerPaths,
			Cause: "The probe's or the socket's path holds a no-break or other special space, for which Claude will ask despite the rules.",
		}}
	}
	return nil
}

package screens

import (
	"fmt"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
)

// Rules shows in full what sessions will be allowed, and what will still ask.
func (a Author) Rules(grant *core.Grant) Screen {
	screen := Screen{Title: "What sessions will do without asking"}
	text := &screen.Text
	if grant == nil {
		text.say(0, plain, "Nothing will be connected, so nothing is allowed.")
		return screen
	}
	if len(grant.Rules) == 0 {
		text.add(0, markCaution, span{plain, "No rule can be written for these paths, so every read and reply will ask. The preview says why."})
	}
	for i, rule := range grant.Rules {
		text.gap()
		text.add(0, span{accent, fmt.Sprintf("%d.", i+1)}, span{plain, rule.Purpose})
		text.add(3, span{}, ruleSpans(rule.Text)...)
	}

	text.heading("What will still ask")
	text.bullet("Every other command, and anything piped, redirected or chained onto these.")
	text.bullet("Every other route of the relay, such as /settings and /register.")
	text.bullet("A very long reply: Claude Code asks for any command over 10,000 characters.")

	if hasClaude(grant) {
		text.heading("At each Claude Code start, this hook tells the session its name")
		text.say(0, code, grant.Hook)
		text.heading(directDelivery(grant))
		text.say(0, plain, directDeliveryMeaning)
	}
	if hasOpenCode(grant) {
		text.heading("In OpenCode")
		text.say(0, plain, "The plugin allows the same commands in memory. Your opencode.json is not edited.")
	}
	if !grant.ExternalProbe {
		text.heading("The built-in relay")
		text.say(0, plain, "It starts when it is needed and installs no service. It listens only on that socket, and keeps messages in relay's own folder.")
	}
	return screen
}

func hasClaude(grant *core.Grant) bool   { return slices.Contains(grant.Tools, "claude") }
func hasOpenCode(grant *core.Grant) bool { return slices.Contains(grant.Tools, "opencode") }

func directDelivery(grant *core.Grant) string {
	if grant.DirectDelivery {
		return `Direct delivery is on: "crossSessionInbound": "accept", where it is unset`
	}
	return "Direct delivery is off"
}

// ruleSpans dims the paths that all rules share, so that the eye finds what differs.
func ruleSpans(rule string) []span {
	if at := strings.LastIndex(rule, "--method "); at >= 0 {
		return []span{{faint, rule[:at]}, {code, rule[at:]}}
	}
	const verb = "relay read "
	if before, after, found := strings.Cut(rule, verb); found {
		return []span{{faint, before}, {code, verb}, {faint, after}}
	}
	return []span{{code, rule}}
}

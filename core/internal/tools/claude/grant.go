package claude

import (
	"strings"
	"unicode"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/jsonfile"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

// Hints implements tool.Hinter.
func (Tool) Hints(env tool.Env, speller spell.Speller) spell.Hints {
	speller.Home = settings.Speller(env.Host, env.Recorded).Home
	return speller
}

func sessionHook(h host.Host, choices record.Choices) string {
	if choices.ExternalProbe {
		return settings.Speller(h, choices).BareHook(settings.VerbSessionHook)
	}
	return settings.Speller(h, choices).QuietHook(settings.VerbSessionHook)
}

// slots are the grant as it stands in a settings file.
func slots(h host.Host, choices record.Choices) []jsonfile.Slot {
	speller := settings.Speller(h, choices)
	session := jsonfile.Slot{
		Kind: jsonfile.Hook, Path: sessionHooksPath, Verb: settings.VerbSessionHook, Want: []string{sessionHook(h, choices)},
		Noun: "SessionStart hook", Code: "hook", Meaning: "Hook: tell each session its name",
	}
	reply := jsonfile.Slot{
		Kind: jsonfile.Hook, Path: replyHooksPath, Verb: settings.VerbReplyHook, Matcher: "Bash",
		If: settings.ReplyHookCondition, FormerIf: "Bash(" + speller.AnyCommand() + ")",
		Noun: "reply hook", Code: "reply-hook", Meaning: "Hook: let long replies run",
	}
	if settings.HasReplyHook(h, choices) {
		reply.Want = []string{speller.PermissionHook(reply.Verb)}
	}
	allow := jsonfile.Slot{Kind: jsonfile.Rule, Path: allowPath, Code: "rules"}
	rules, _ := speller.Rules() // checkGrant says why there are none
	for _, rule := range rules {
		allow.Want = append(allow.Want, rule.Text)
	}
	direct := jsonfile.Slot{Kind: jsonfile.Setting, Path: directEntry.Path, Value: directEntry.Text, Code: "direct-delivery", Meaning: "Setting: direct delivery"}
	if choices.Options[directDelivery.ID] {
		direct.Want = []string{direct.Value}
	}
	return []jsonfile.Slot{session, reply, allow, direct}
}

// grant is the same in words.
func grant(h host.Host, choices record.Choices) tool.Grant {
	speller := settings.Speller(h, choices)
	rules, _ := speller.Rules()
	g := tool.Grant{
		Runs:  "Read and send messages, fetch attachments, list agents",
		Asks:  "Any other command, and replies over 10,000 characters",
		Rules: rules,
		Hook:  sessionHook(h, choices),
		Next:  []string{"Running Claude Code sessions pick up the rules within seconds."},
	}
	g.Terms = []tool.Term{{Summary: "At each start, a hook tells the session its name", Exact: g.Hook}}
	if settings.HasReplyHook(h, choices) {
		g.Asks = "Any other command, and anything chained onto these"
		g.Terms = append(g.Terms, tool.Term{Summary: "The reply hook is on", Exact: speller.PermissionHook(settings.VerbReplyHook), Detail: replyHook.Meaning, Option: replyHook.ID})
	}
	if len(rules) == 0 {
		g.Runs, g.Asks = "Nothing: no rule can be written for these paths", "Every command"
	}
	delivery := tool.Term{Summary: "Direct delivery is off", Detail: directDelivery.Meaning, Option: directDelivery.ID}
	if choices.Options[directDelivery.ID] {
		delivery.Summary = "Direct delivery is on"
		delivery.Exact = directEntry.String() + ", where it is unset"
	}
	g.Terms = append(g.Terms, delivery)
	return g
}

// checkGrant says ahead of time where the choices will make Claude Code ask.
func checkGrant(h host.Host, choices record.Choices) (findings []finding.Finding) {
	warn := func(code, cause, fix string) {
		findings = append(findings, finding.Finding{Level: finding.Warning, Code: code, Cause: cause, Fix: fix})
	}
	speller := settings.Speller(h, choices)
	if _, err := speller.Rules(); err != nil {
		return []finding.Finding{tool.RulesWithheld("Claude", err)}
	}
	oddSpace := func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }
	if !settings.HasReplyHook(h, choices) && strings.ContainsFunc(speller.Written(speller.Probe)+speller.Written(speller.Socket), oddSpace) {
		warn("path-has-odd-space", "The probe's or the socket's path holds a no-break or other special space, for which Claude will ask despite the rules.", tool.PlainerPaths)
	}
	if !choices.ExternalProbe && !settings.HasReplyHook(h, choices) {
		warn("no-reply-hook", "The reply hook is off, so Claude asks before a long or oddly spaced reply, but not before one that sends a project's file.", "To add it, run `relay init --reply-hook`.")
	}
	if speller.Home != "" && (!host.InHome(h, speller.Probe) || !host.InHome(h, speller.Socket)) {
		warn("path-not-portable", "The probe or the socket lies outside your home folder, so its path is written in full.",
			"Use the same path on every machine, or move it with AGENT_RELAY_INSTALL_DIR or --socket.")
	}
	return findings
}

package claude

import (
	"strings"
	"unicode"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// spellerFor returns the speller of a setup's hooks, rules and commands, according to its options.
func spellerFor(h host.Host, choices record.Choices) grant.Speller {
	speller := tool.Env{Host: h}.Speller(choices)
	speller.Plain = choices.ExternalProbe && choices.Options[plainCommandsID]
	return speller
}

// includesReplyHook reports whether a setup includes the reply hook. Only the built-in probe can run
// that hook, and it is left out where no rule can be written, since it must allow no more than the rules do.
func includesReplyHook(h host.Host, choices record.Choices) bool {
	_, err := spellerFor(h, choices).Rules()
	return choices.Options[replyHookID] && !choices.ExternalProbe && err == nil
}

// Respell implements tool.Respeller.
func (Tool) Respell(env tool.Env, speller grant.Speller) grant.Speller {
	speller.Home = spellerFor(env.Host, env.Recorded).Home
	return speller
}

// setup is what a set of choices puts in each settings file.
type setup struct {
	tool.Env
	record.Choices
	speller     grant.Speller
	rules       []grant.Rule
	sessionHook string
	replyHook   string // "" if it is off
	fyiHook     string // "" if it is off
}

func setupOf(env tool.Env, choices record.Choices) setup {
	s := setup{Env: env, Choices: choices, speller: spellerFor(env.Host, choices)}
	s.rules, _ = s.speller.Rules() // checkGrant says why there are none
	s.sessionHook = s.speller.QuietHook(VerbSessionHook)
	if choices.ExternalProbe {
		s.sessionHook = s.speller.BareHook(VerbSessionHook)
	}
	if includesReplyHook(env.Host, choices) {
		s.replyHook = s.speller.PermissionHook(VerbReplyHook)
	}
	if choices.Options[fyiHookID] && !choices.ExternalProbe {
		s.fyiHook = s.speller.QuietHook(VerbFYIHook)
	}
	return s
}

// slots returns the entries that the grant puts in a settings file.
func (s setup) slots() []jsonfile.Slot {
	session := jsonfile.Slot{
		Kind: jsonfile.Hook, Path: sessionHooksPath, Verb: VerbSessionHook, Want: []string{s.sessionHook},
		Noun: "SessionStart hook", Code: "hook", Meaning: "Hook: tell each session its name",
	}
	reply := jsonfile.Slot{
		Kind: jsonfile.Hook, Path: replyHooksPath, Verb: VerbReplyHook, Matcher: "Bash",
		If: replyHookCondition, FormerIf: "Bash(" + s.speller.AnyCommand() + ")",
		Noun: "reply hook", Code: "reply-hook", Meaning: "Hook: let long replies run",
	}
	if s.replyHook != "" {
		reply.Want = []string{s.replyHook}
	}
	fyi := jsonfile.Slot{
		Kind: jsonfile.Hook, Path: fyiHooksPath, Verb: VerbFYIHook,
		Noun: "FYI hook", Code: "fyi-hook", Meaning: "Hook: bring --fyi messages",
	}
	if s.fyiHook != "" {
		fyi.Want = []string{s.fyiHook}
	}
	allow := jsonfile.Slot{Kind: jsonfile.Rule, Path: allowPath, Code: "rules"}
	for _, rule := range s.rules {
		allow.Want = append(allow.Want, rule.Text)
	}
	direct := jsonfile.Slot{Kind: jsonfile.Setting, Path: directEntry.Path, Value: directEntry.Text, Code: "direct-delivery", Meaning: "Setting: direct delivery"}
	if s.Options[directDelivery.ID] {
		direct.Want = []string{direct.Value}
	}
	return []jsonfile.Slot{session, reply, fyi, allow, direct}
}

// grant describes those entries for the person.
func (s setup) grant() tool.Grant {
	g := tool.Grant{
		Runs:  "Read and send messages, fetch attachments, list agents",
		Asks:  "Any other command, and replies over 10,000 characters",
		Rules: s.rules,
		Hook:  s.sessionHook,
		Next:  []string{"Running Claude Code sessions pick up the rules within seconds."},
	}
	g.Terms = []tool.Term{{Summary: "At each start, a hook tells the session its name", Exact: g.Hook}}
	if s.replyHook != "" {
		g.Asks = "Any other command, and anything chained onto these"
		g.Terms = append(g.Terms, tool.Term{Summary: "The reply hook is on", Exact: s.replyHook, Detail: replyHook.Meaning, Option: replyHook.ID})
	}
	if s.fyiHook != "" {
		g.Terms = append(g.Terms, tool.Term{Summary: "At each prompt, a hook brings --fyi messages", Exact: s.fyiHook, Detail: fyiHook.Meaning, Option: fyiHook.ID})
	}
	if len(s.rules) == 0 {
		g.Runs, g.Asks = "Nothing: no rule can be written for these paths", "Every command"
	}
	delivery := tool.Term{Summary: "Direct delivery is off", Option: directDelivery.ID}
	if s.Options[directDelivery.ID] {
		delivery.Summary = "Direct delivery is on, so Claude Code's own hold is off"
		delivery.Detail = directDelivery.Meaning
		delivery.Exact = directEntry.String() + ", where it is unset"
	}
	g.Terms = append(g.Terms, delivery)
	return g
}

// checkGrant says ahead of time where the choices will make Claude Code ask.
func (s setup) checkGrant() (findings problem.Findings) {
	if len(s.rules) == 0 {
		return tool.RulesWithheld("Claude", s.speller)
	}
	oddSpace := func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }
	if s.replyHook == "" && strings.ContainsFunc(s.speller.Written(s.Probe)+s.speller.Written(s.Socket), oddSpace) {
		findings.Warn("path-has-odd-space", "", "The probe's or the socket's path holds a no-break or other special space, for which Claude will ask despite the rules.", tool.PlainerPathsHint)
	}
	if !s.ExternalProbe && s.replyHook == "" {
		findings.Warn("no-reply-hook", "", "The reply hook is off, so Claude asks before a long or oddly spaced reply, but not before one that sends a project's file.", "To add it, run `relay init --reply-hook`.")
	}
	if s.speller.Home != "" && (!host.InHome(s.Host, s.Probe) || !host.InHome(s.Host, s.Socket)) {
		findings.Warn("path-not-portable", "", "The probe or the socket lies outside your home folder, so its path is written in full.",
			"Use the same path on every machine, or move it with AGENT_RELAY_INSTALL_DIR or --socket.")
	}
	return findings
}

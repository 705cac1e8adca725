package diagnose

import (
	"slices"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tools/claude/bashrule"
)

// Session is a running session, as its reply hook sees it.
type Session struct {
	Host         host.Host // its working folder is the one that the session started in
	SettingsPath string
	ReplyHook    string // the hook's own command
	AutoMode     bool
}

// Overrules reports whether the session's settings keep our allow rules from deciding a
// command: the rule was removed or is suspended, or an ask or deny rule matches.
func (s Session) Overrules(line string) bool {
	login := load([]string{s.SettingsPath}, user)
	sources := stack(append(sharedSources(s.Host), login...))
	if _, classified := sources.classifiesAllShell(); classified && s.AutoMode {
		return true
	}
	command := bashrule.NewCommand(line)
	if anyRule(slices.Concat(sources.gather("permissions.ask"), sources.gather("permissions.deny")), bashrule.Rule.Stops, command) {
		return true
	}
	// A hook that came from some other file, through --settings say, has its rules there too.
	_, locked := sources.only(managed).isOn("allowManagedPermissionRulesOnly")
	rulesAreKnown := locked || len(login) > 0 && login[0].hasReplyHook(s.ReplyHook)
	return rulesAreKnown && !anyRule(sources.ruling().gather("permissions.allow"), bashrule.Rule.Allows, command)
}

// OwnRulesDecide reports whether some calls are settled without our allow rules: the person's
// rules deny one of them, or allow them all.
func (s Session) OwnRulesDecide(calls []string) bool {
	sources := stack(append(sharedSources(s.Host), load([]string{s.SettingsPath}, user)...))
	// A rule that Claude Code does not apply would leave the command to ours.
	sources = slices.DeleteFunc(sources, func(file source) bool { return file.scope == project && len(file.mistakes()) > 0 })
	ownAllows := slices.DeleteFunc(sources.ruling().gather("permissions.allow"), func(rule string) bool {
		_, ours := spell.ParseRule(rule, s.Host.Home())
		return ours || s.AutoMode && allowsEveryCommand(rule)
	})
	allAllowed := true
	for _, call := range calls {
		command := bashrule.NewCommand(call)
		if anyRule(sources.gather("permissions.deny"), bashrule.Rule.Stops, command) {
			return true
		}
		allAllowed = allAllowed && anyRule(ownAllows, bashrule.Rule.Allows, command)
	}
	return allAllowed
}

// allowsEveryCommand recognizes the rules that auto mode suspends, such as Bash(*).
func allowsEveryCommand(rule string) bool {
	return bashrule.Parse(rule).Allows(bashrule.NewCommand("unknown"))
}

func anyRule(rules []string, covers func(bashrule.Rule, bashrule.Command) bool, command bashrule.Command) bool {
	return slices.ContainsFunc(rules, func(rule string) bool { return covers(bashrule.Parse(rule), command) })
}

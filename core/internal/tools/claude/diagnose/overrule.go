package diagnose

import (
	"slices"

	"agentrelay.invalid/relay/core/internal/host"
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
	matches := func(rules []string, covers func(bashrule.Rule, bashrule.Command) bool) bool {
		return slices.ContainsFunc(rules, func(rule string) bool { return covers(bashrule.Parse(rule), command) })
	}
	if matches(slices.Concat(sources.gather("permissions.ask"), sources.gather("permissions.deny")), bashrule.Rule.Stops) {
		return true
	}
	// A hook that came from some other file, through --settings say, has its rules there too.
	_, locked := sources.only(managed).isOn("allowManagedPermissionRulesOnly")
	rulesAreKnown := locked || len(login) > 0 && login[0].hasReplyHook(s.ReplyHook)
	return rulesAreKnown && !matches(sources.ruling().gather("permissions.allow"), bashrule.Rule.Allows)
}

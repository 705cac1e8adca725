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
	sources := sessionSources(s.Host, s.SettingsPath)
	if _, classified := sources.classifiesAllShell(); classified && s.AutoMode {
		return true
	}
	call := commandOf(line)
	// A hook that came from some other file, through --settings say, has its rules there too.
	_, locked := sources.lock()
	rulesAreKnown := locked || sources.hasReplyHook(s.ReplyHook)
	return sources.stops(call) || rulesAreKnown && !sources.ruling().covers(allow, call)
}

// OwnRulesDecide reports whether some calls are settled without our allow rules: the person's
// rules deny one of them, or allow them all.
func (s Session) OwnRulesDecide(calls []string) bool {
	sources := sessionSources(s.Host, s.SettingsPath)
	// A rule that Claude Code does not apply would leave the command to ours.
	sources = slices.DeleteFunc(sources, func(file source) bool { return file.scope == project && len(file.mistakes()) > 0 })
	ownAllows := slices.DeleteFunc(sources.ruling().gather(allow.key()), func(rule string) bool {
		_, ours := spell.ParseRule(rule, s.Host.Home())
		return ours || s.AutoMode && allowsEveryCommand(rule)
	})
	allAllowed := true
	for _, line := range calls {
		call := commandOf(line)
		if sources.covers(deny, call) {
			return true
		}
		allAllowed = allAllowed && allow.matching(ownAllows, call) != nil
	}
	return allAllowed
}

// allowsEveryCommand recognizes the rules that auto mode suspends, such as Bash(*).
func allowsEveryCommand(rule string) bool {
	return bashrule.Parse(rule).Allows(bashrule.NewCommand("unknown"))
}

func commandOf(line string) command { return command{parsed: bashrule.NewCommand(line)} }

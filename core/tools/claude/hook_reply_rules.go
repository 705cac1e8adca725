package claude

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/tools/tool"
)

// anyCommand is covered only by a rule for the whole shell, such as Bash or Bash(*). It is spelled
// by hand, since starting the shell parser would cost every run of the program 0.1 ms.
var anyCommand = command{parsed: BashCommand{allowed: spellings("someprogram someargument"), stopped: spellings("someprogram someargument")}}

// isPlainRead reports whether a command reads a message, and has no quoting. Claude Code always
// matches such a command with its rules, so our hook need not answer, or read any settings. The same
// cannot be said of a reply, since Claude Code distrusts some texts, such as /proc/self/environ.
func isPlainRead(speller grant.Speller, line string) bool {
	ref := line[strings.LastIndexByte(line, ' ')+1:]
	return line == speller.Read(ref) && strings.Trim(ref, "0123456789abcdef") == "" && !strings.ContainsAny(line, `'"`)
}

// overrules reports whether the session's flags or settings may keep our allow rules from deciding
// a command: the rule was removed or is suspended, an ask or deny rule matches, or the person may have
// a hook or a rule of their own for it that we cannot see into.
func (s sessionSettings) overrules(line, replyHook string, mode permissionMode) bool {
	all := s.layers
	_, classified := all.classifiesAllShell()
	if classified && mode == autoMode || s.hasUnknownSettings() || s.flags.loadPlugins() {
		return true
	}
	if _, yields := s.hookYields(replyHook); yields {
		return true
	}
	call := commandOf(line)
	if checkServerPolicy(s.login, call) != nil {
		return true
	}
	// A hook that came from a file which we do not read has its rules there too.
	_, locked := all.managedRulesOnly()
	rulesAreKnown := locked || all.hasReplyHook(replyHook)
	return all.stops(call) || rulesAreKnown && !all.withEffectiveRules().covers(allow, call)
}

// ownRulesDecide reports whether some calls are settled without our allow rules: the person's
// rules deny one of them, or allow them all.
func (s sessionSettings) ownRulesDecide(calls []string, mode permissionMode) bool {
	// A rule that Claude Code does not apply would leave the command to ours.
	all := where(s.layers, func(file tool.Layer) bool { return file.Scope != tool.Project || len(typeErrorsIn(file)) == 0 })
	ownAllows := slices.DeleteFunc(all.withEffectiveRules().union(allow.key()), func(rule string) bool {
		_, ours := grant.ParseRule(rule, s.host.Home())
		return ours || mode == autoMode && ParseBashRule(rule).Allows(anyCommand.parsed)
	})
	allAllowed := true
	for _, line := range calls {
		call := commandOf(line)
		if all.covers(deny, call) {
			return true
		}
		allAllowed = allAllowed && allow.matching(ownAllows, call) != nil
	}
	return allAllowed
}

func commandOf(line string) command { return command{parsed: NewBashCommand(line)} }

package claude

import (
	"fmt"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// sessionSettings is the flags and settings of a running session.
type sessionSettings struct {
	host    host.Host
	login   string
	flags   flags
	sources stack // with the files that Claude Code ignores for a mistake in them
}

// readSessionSettings reads all that applies to a session of a login, which was started in the host's
// working folder with some arguments.
func readSessionSettings(h host.Host, login string, arguments []string) sessionSettings {
	given := parseFlags(arguments)
	files := slices.DeleteFunc(append(sharedSources(h), load([]string{filepath.Join(login, "settings.json")}, user)...), given.leaveOut)
	return sessionSettings{h, login, given, slices.Concat(files.only(managed), given.sources(h), files.only(project, user))}
}

// applied leaves out the files that Claude Code ignores.
func (s sessionSettings) applied() stack {
	return where(s.sources, func(file source) bool { return file.scope == managed || len(file.mistakes()) == 0 })
}

// hasUnknownSettings reports whether the session was given settings that cannot be read now, as
// through a pipe.
func (s sessionSettings) hasUnknownSettings() bool {
	return slices.ContainsFunc(s.sources.only(flag), func(file source) bool { return file.err != nil })
}

// Inbound reports the settings that hold or refuse the session's messages.
func (s sessionSettings) Inbound() []problem.Finding { return checkInbound(s.applied()) }

// Denial says what keeps the session from ever running the command that reads a message. The zero
// value is nothing.
func (s sessionSettings) Denial(read string) tool.Obstacle {
	const effect = ", so it cannot run the command that reads one"
	if name := s.flags.withoutShell(); name != "" {
		return tool.Obstacle{Refuses: true, Cause: name + " leaves it no shell" + effect, Hint: "Restart it with Bash among its --tools."}
	}
	for _, file := range s.applied().ruling() {
		if rules := deny.matching(texts(file.get(deny.key())), commandOf(read)); rules != nil {
			denial := tool.Obstacle{Refuses: true, Cause: fmt.Sprintf("%s is denied in %s%s", quote(rules[0]), file.path, effect)}
			denial.Hint = file.advise("remove that rule, or narrow it so that it does not match the probe")
			if file.scope == flag {
				denial.Hint = "Restart it without that rule in --disallowedTools or --settings."
			}
			return denial
		}
	}
	return tool.Obstacle{}
}

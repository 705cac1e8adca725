package diagnose

import (
	"fmt"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/tool"
)

// Session is the flags and settings of a running session.
type Session struct {
	host    host.Host
	login   string
	flags   flags
	sources stack // with the files that Claude Code ignores for a mistake in them
}

// ReadSession reads all that applies to a session of a login, which was started in the host's
// working folder with some arguments.
func ReadSession(h host.Host, login string, arguments []string) Session {
	given := parseFlags(arguments)
	files := slices.DeleteFunc(append(sharedSources(h), load([]string{filepath.Join(login, "settings.json")}, user)...), given.leaveOut)
	return Session{h, login, given, slices.Concat(files.only(managed), given.sources(h), files.only(project, user))}
}

// applied leaves out the files that Claude Code ignores.
func (s Session) applied() stack {
	return where(s.sources, func(file source) bool { return file.scope == managed || len(file.mistakes()) == 0 })
}

// hasUnknownSettings reports whether the session was given settings that cannot be read now, as
// through a pipe.
func (s Session) hasUnknownSettings() bool {
	return slices.ContainsFunc(s.sources.only(flag), func(file source) bool { return file.err != nil })
}

// Inbound reports the settings that hold or refuse the session's messages.
func (s Session) Inbound() []finding.Finding { return checkInbound(s.applied()) }

// Denial says what keeps the session from ever running the command that reads a message. The zero
// value is nothing.
func (s Session) Denial(read string) tool.Obstacle {
	const effect = ", so it cannot run the command that reads one"
	if name := s.flags.withoutShell(); name != "" {
		return tool.Obstacle{Refuses: true, Cause: name + " leaves it no shell" + effect, Fix: "Restart it with Bash among its --tools."}
	}
	for _, file := range s.applied().ruling() {
		if rules := deny.matching(texts(file.get(deny.key())), commandOf(read)); rules != nil {
			denial := tool.Obstacle{Refuses: true, Cause: fmt.Sprintf("%s is denied in %s%s", quote(rules[0]), file.path, effect)}
			denial.Fix = file.advise("remove that rule, or narrow it so that it does not match the probe")
			if file.scope == flag {
				denial.Fix = "Restart it without that rule in --disallowedTools or --settings."
			}
			return denial
		}
	}
	return tool.Obstacle{}
}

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
	host   host.Host
	login  string
	flags  flags
	layers layers // including the files that Claude Code ignores; see applied
}

// readSessionSettings reads all that applies to a session of a login, which was started in the host's
// working folder with some arguments.
func readSessionSettings(h host.Host, login string, arguments []string) sessionSettings {
	given := flagsOf(arguments)
	all := slices.Concat(settingsFormat.ReadLayers(tool.User, filepath.Join(login, "settings.json")), projectLayers(h), given.layers(h), managedLayers(h))
	return sessionSettings{h, login, given, layers(slices.DeleteFunc(all, given.leaveOut))}
}

// applied returns the layers without the files that Claude Code ignores for a value of the wrong type.
func (s sessionSettings) applied() layers {
	return where(s.layers, func(file tool.Layer) bool { return file.Scope == tool.Managed || len(typeErrorsIn(file)) == 0 })
}

// hasUnknownSettings reports whether the session was given settings that cannot be read now, as
// through a pipe.
func (s sessionSettings) hasUnknownSettings() bool {
	return len(tool.Layers(s.layers).Only(tool.CommandLine).Unreadable()) > 0
}

// inbound reports the settings that hold or refuse the session's messages.
func (s sessionSettings) inbound() []problem.Finding { return checkInbound(s.applied()) }

// denial says what keeps the session from ever running the command that reads a message. The zero
// value is nothing.
func (s sessionSettings) denial(read string) tool.Obstacle {
	const effect = ", so it cannot run the command that reads one"
	if name := s.flags.withoutShell(); name != "" {
		return tool.Obstacle{Refuses: true, Cause: name + " leaves it no shell" + effect, Hint: "Restart it with Bash among its --tools."}
	}
	for _, file := range slices.Backward(s.applied().withEffectiveRules()) {
		if rules := deny.matching(stringsIn(file.Get(deny.key())), commandOf(read)); rules != nil {
			denial := tool.Obstacle{Refuses: true, Cause: fmt.Sprintf("%s is denied in %s%s", quote(rules[0]), file.Path, effect)}
			denial.Hint = advise(file, "remove that rule, or narrow it so that it does not match the probe")
			if file.Scope == tool.CommandLine {
				denial.Hint = "Restart it without that rule in --disallowedTools or --settings."
			}
			return denial
		}
	}
	return tool.Obstacle{}
}

package claude

import (
	"strings"
	"unicode"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/problem"
)

const plainerPathHint = "If the path is under your home, run `relay init --portable`. Otherwise choose a plainer one, through AGENT_RELAY_HOME, AGENT_RELAY_INSTALL_DIR or --socket."

// checkQuoting warns of paths for which our rules match only some commands. When a command
// holds a line break or what looks like a variable, Claude Code quotes its words afresh before
// matching, and drops the quotes that it sees no need for.
func (c *Checker) checkQuoting() []problem.Finding {
	for _, path := range []string{c.speller.Probe, c.speller.Socket} {
		written := strings.TrimPrefix(c.speller.Written(path), "~")
		warning := problem.Finding{Level: problem.Warning, Code: "path-requoted", Path: path, Hint: plainerPathHint}
		switch {
		case strings.Contains(written, "$"):
			warning.Cause = "This path holds a $, so Claude requotes each command before matching it: the rules then miss some replies, and match other quotings of a read."
		case isQuoted(written) && !isQuoted(strings.Map(dropIfBareToClaude, written)):
			warning.Cause = "This path holds a ~, a ! or a letter outside ASCII, for which Claude asks before a quoted reply of several lines. A here-document runs."
		default:
			continue
		}
		return []problem.Finding{warning}
	}
	return nil
}

func isQuoted(path string) bool { return grant.Quote(path) != path }

func dropIfBareToClaude(r rune) rune {
	if r == '~' || r == '!' || r > unicode.MaxASCII && !unicode.IsSpace(r) {
		return -1
	}
	return r
}

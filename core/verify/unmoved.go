package verify

import (
	"regexp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
)

// NoteUnmoved adds a limit if one of a file's command patterns fits the installed paths and not the
// scratch ones, as *relay.sock* does. A copy swaps only whole paths, so that rule would go untried.
func (t *Trial) NoteUnmoved(path string, patterns []string) {
	unquote := strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace // tools differ in which quotes they see
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	fits := func(pattern string, s grant.Speller) bool {
		start, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(pattern)))
		return err == nil && slices.ContainsFunc(Granted(s), func(c Case) bool { return start.MatchString(unquote(c.Command)) })
	}
	from, to := t.Installed, t.Moved
	move := strings.NewReplacer(unquote(from.Written(from.Socket)), unquote(to.Socket), unquote(from.Written(from.Probe)), unquote(to.Probe))
	for _, pattern := range patterns {
		if pattern = unquote(pattern); fits(pattern, from) && !fits(move.Replace(pattern), to) {
			t.Limits.Untried(path, "A rule here matches part of relay's paths, which were others in the trial, so it was not tried.")
			return
		}
	}
}

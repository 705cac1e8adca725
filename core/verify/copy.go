package verify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"agentrelay.invalid/relay/core/grant"
)

// CopyKeys returns the JSON object base, with the value of each key that settings has. A key is a gjson
// path.
func CopyKeys(base string, settings gjson.Result, keys []string) []byte {
	for _, key := range keys {
		if value := settings.Get(key); value.Exists() {
			base, _ = sjson.SetRaw(base, key, value.Raw) // it fails only for a bad key
		}
	}
	return []byte(base)
}

// NoteUnmoved adds a limit if a rule in a file would match in a real session but not in the trial. The copy
// of a rule has whole paths replaced by the scratch ones, so a pattern that names only part of a path, such
// as *relay.sock*, matches the installed paths alone.
func (t *Trial) NoteUnmoved(path string, patterns []string) {
	unquote := strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace // tools differ in which quotes they see
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	fits := func(pattern string, s grant.Speller) bool {
		start, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(pattern)))
		return err == nil && slices.ContainsFunc(GrantedCases(s), func(c Case) bool { return start.MatchString(unquote(c.Command)) })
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

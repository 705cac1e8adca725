package server

import (
	"cmp"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

// Names are plain ASCII, so that none can pass for another or mean anything to a shell.
const (
	maxName = 64
	maxSlug = 32

	everyone = "all" // as @all, in a command

	nameRule = "Use up to 64 letters, digits, dots, dashes and underscores, with a letter or digit at each end."
)

func isNameCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' || r == '-' || r == '_'
}

func trimName(name string) string { return strings.Trim(name, ".-_") }

// checkName returns a name in lower case, without the @ or # that may lead it.
func checkName(given, sigil string) (string, error) {
	name := strings.TrimPrefix(given, sigil)
	if name == "" || len(name) > maxName || name != trimName(name) || strings.TrimFunc(name, isNameCharacter) != "" {
		return "", refuse(http.StatusBadRequest, "bad_name", nameRule, "%.80q cannot be a name", given)
	}
	return strings.ToLower(name), nil
}

func keptForSessions(name string) error {
	return refuse(http.StatusForbidden, "bad_name", "Choose another name with --as.", "names like %q are kept for sessions", name)
}

func isSessionName(name string) bool {
	return slices.ContainsFunc(tools.All, func(t tool.Tool) bool { return strings.HasPrefix(name, t.Info().ID+"-") })
}

// sessionName is <tool>-<project>, before any number for a clash.
func sessionName(kind, folder string) string {
	return kind + "-" + cmp.Or(slug(filepath.Base(folder)), "session")
}

// slug makes a short name of text that was not chosen as one. It may be empty.
func slug(text string) string { return shorten(alias(text), maxSlug) }

// alias makes a name of what a session is called in its own tool. It may be empty.
func alias(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !isNameCharacter(r) })
	return shorten(trimName(strings.ToLower(strings.Join(words, "-"))), maxName)
}

func shorten(name string, limit int) string { return trimName(name[:min(len(name), limit)]) }

// mentions returns each name that follows an @ in text, once. An email address is no mention.
func mentions(text string) []string {
	var names []string
	seen := map[string]bool{"": true}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '@' && !isNameCharacter(r) }) {
		rest, isMention := strings.CutPrefix(strings.TrimLeft(word, ".-_"), "@")
		name, _, _ := strings.Cut(rest, "@")
		if name = strings.ToLower(trimName(name)); isMention && len(name) <= maxName && !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

package codex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/printable"
)

// apostrophe stands for one inside single quotes. Codex matches no rule against a command that
// has the usual spelling, with a backslash.
const apostrophe = `'"'"'`

var quoting = &grant.Quoting{
	IsBare: func(text string) bool {
		_, special := needsQuotes(text)
		return !special
	},
	Apostrophe: apostrophe,
	SeveralLines: "keep real line breaks inside the single quotes. Write each apostrophe as " + apostrophe +
		" with no backslash. A here-document fails in the sandbox. Send more than 50 KB in parts",
}

// Respell returns the speller of the commands that Codex's sessions are handed.
func Respell(s grant.Speller) grant.Speller {
	return grant.Speller{Probe: s.Probe, Socket: s.Socket, Plain: true, Quoting: quoting}
}

// maxRespelled is the longest body, in bytes, that sandboxHint repeats. Codex would cut a much longer output.
const maxRespelled = 4000

// sandboxHint is tool.Info.SandboxHint. The probe sees the body only after the shell has removed its
// quotes, so it cannot tell whether they were the cause.
func sandboxHint(h host.Host, body string) string {
	if h.Getenv(threadVariable) == "" {
		return ""
	}
	advice := "First check the body's quoting: a backslash outside single quotes, $'…' or a here-document keeps the command in the sandbox, " +
		"and escalating it would only prompt the user. Put the body in single quotes, with real line breaks, and each apostrophe as " + apostrophe
	if len(body) > maxRespelled || printable.Text(body) != body {
		return advice + "."
	}
	return advice + ". This spelling works:\n--body '" + strings.ReplaceAll(body, "'", apostrophe) + "'"
}

// needsQuotes returns the first character that keeps a word from standing bare. Codex matches no
// rule against a command whose program is quoted.
func needsQuotes(word string) (culprit rune, found bool) {
	for _, r := range word {
		bare := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_@%+=:,./-", r)
		if r >= utf8.RuneSelf {
			bare = unicode.IsGraphic(r) && r != utf8.RuneError
		}
		if !bare {
			return r, true
		}
	}
	return 0, false
}

package codex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/grant"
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
		" with no backslash, as in --body 'it" + apostrophe + "s done'" +
		". With a here-document, a pipe or a redirection, the command stays in the sandbox and fails" +
		". Send more than 50 KB in parts",
}

// Respell returns the speller of the commands that Codex's sessions are handed.
func Respell(s grant.Speller) grant.Speller {
	return grant.Speller{Probe: s.Probe, Socket: s.Socket, Plain: true, Quoting: quoting}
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

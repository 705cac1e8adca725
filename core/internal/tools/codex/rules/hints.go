package rules

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/internal/spell"
)

// apostrophe stands for one inside single quotes. Codex matches no rule against a command that
// has the usual spelling, with a backslash.
const apostrophe = `'"'"'`

// Hints implements spell.Hints.
type Hints struct{ speller spell.Speller }

// HintsOf returns the hints for a probe and socket.
func HintsOf(s spell.Speller) Hints { return Hints{s} }

// Read implements spell.Hints.
func (h Hints) Read(ref string) string { return Line(h.speller.Words(spell.VerbRead, ref)) }

// Send implements spell.Hints. The body is always quoted, so that other text can take its place.
func (h Hints) Send(body string, destination ...string) string {
	words := h.speller.SendWords(body, destination...)
	return Line(words[:len(words)-1]) + " " + singleQuote(body)
}

// ConnectSend is the command that replies in a Relay Connect room.
func (h Hints) ConnectSend(body, to string) string { return Line(h.speller.ConnectSendWords(body, to)) }

// Request is the command for any request without a body. No rule covers it.
func (h Hints) Request(method, path string) string {
	return Line(h.speller.Words(spell.VerbRequest, "--method", method, "--path", path))
}

// Fetch implements spell.Hints.
func (h Hints) Fetch(fileID string) string { return Line(h.speller.Words(spell.VerbFetch, fileID)) }

// Agents implements spell.Hints.
func (h Hints) Agents() string { return Line(h.speller.Words(spell.VerbAgents)) }

// SeveralLines implements spell.Hints.
func (Hints) SeveralLines() string {
	return "keep real line breaks inside the single quotes. Write each apostrophe as " + apostrophe +
		" with no backslash, as in --body " + singleQuote("it's done") +
		". With a here-document, a pipe or a redirection, the command stays in the sandbox and fails" +
		". Send more than 50 KB in parts"
}

// Line makes words a shell command that Codex can split into the same words.
func Line(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if _, special := NeedsQuotes(word); special || word == "" {
			quoted[i] = singleQuote(word)
		}
	}
	return strings.Join(quoted, " ")
}

// Words undoes Line.
func Words(line string) []string {
	var words []string
	var word []byte
	var quote byte
	for _, c := range []byte(line) {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && c == ' ':
			words = append(words, string(word))
			word = nil
		default:
			word = append(word, c)
		}
	}
	return append(words, string(word))
}

// NeedsQuotes returns the first character that keeps a word from standing bare. Codex matches no
// rule against a command whose program is quoted.
func NeedsQuotes(word string) (culprit rune, found bool) {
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

func singleQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", apostrophe) + "'" }

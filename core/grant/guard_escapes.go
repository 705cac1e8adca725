package grant

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// escapedCommand matches a command as three parts: its first words, its last quoted word, and any bare words
// after that. It is compiled on first use, since every hook pays for what a package does at its start.
var escapedCommand = sync.OnceValue(func() *regexp.Regexp {
	const (
		bare   = `[\w@%+=:,./~ -]`
		before = `(?:` + bare + `|'[^']*'|\\')* `
		// These leave out the escapes that give a character by its number, which differ by shell and locale.
		dollarQuoted = `\$'(?:[^'\\]|\\[nt\\'"])*'`
		// A shell may expand a ! that does not end a word from its history.
		doubleQuoted = `"(?:[^"\\$\x60!]|\\[^!\n]|![ \n])*!?"`
	)
	return regexp.MustCompile(`^(` + before + `)(` + dollarQuoted + `|` + doubleQuoted + `)((?: ` + bare + `*)?\n*)$`)
})

// Unescape respells a command whose last quoted word has backslash escapes, as $'…' or "…" can. It returns the
// command with that word in single quotes, which bash and zsh take to mean the same, so that Judge can decide on it.
// Any other command comes back unchanged.
//
// It is a security boundary, and only for a tool that always runs bash or zsh. To dash, a \' ends $'…', and
// what follows is a command. The caller must also match the person's rules against both spellings.
func Unescape(command string) string {
	if !strings.ContainsAny(command, `$"`) { // most have neither kind of word, and need not wait for the pattern to compile
		return command
	}
	parts := escapedCommand().FindStringSubmatch(command)
	if parts == nil || strings.ContainsFunc(command, isRefusedControl) {
		return command
	}
	text, isCertain := unescapeWord(parts[2])
	if !isCertain {
		return command
	}
	return parts[1] + defaultQuoting.quoted(text) + parts[3]
}

// unescapeWord returns the text that a well-formed $'…' or "…" stands for.
func unescapeWord(word string) (_ string, isCertain bool) {
	escapes := map[byte]byte{'\\': '\\', '"': '"', '$': '$', '`': '`'}
	word, isDollarQuoted := strings.CutPrefix(word, "$")
	if isDollarQuoted {
		escapes = map[byte]byte{'\\': '\\', '"': '"', '\'': '\'', 'n': '\n', 't': '\t'}
	}
	var text []byte
	for i := 1; i < len(word)-1; i++ {
		meaning, isKnown := escapes[word[i+1]]
		if word[i] != '\\' || !isKnown {
			text = append(text, word[i])
			continue
		}
		// In a locale such as GBK, a shell can take the backslash for the end of the character before it.
		// What it escapes would then have its usual meaning, which is harmless only for a letter.
		if word[i-1] >= utf8.RuneSelf && meaning == word[i+1] {
			return "", false
		}
		text = append(text, meaning)
		i++
	}
	return string(text), true
}

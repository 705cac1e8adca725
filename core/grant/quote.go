package grant

import (
	"cmp"
	"strings"
)

const bareCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_@%+=:,./-"

// Quoting is a way to make text one shell word. A tool whose rules cannot match the default quoting has its
// own.
type Quoting struct {
	IsBare       func(text string) bool // reports whether text needs no quotes
	Apostrophe   string                 // how an apostrophe is written inside single quotes
	SeveralLines string                 // tells a session how to write a body of several lines in a plain command
}

var defaultQuoting = &Quoting{
	IsBare:       func(text string) bool { return strings.Trim(text, bareCharacters) == "" },
	Apostrophe:   `'\''`,
	SeveralLines: `write them inside the body's single quotes, with each apostrophe as '\''`,
}

func (s Speller) quoting() *Quoting { return cmp.Or(s.Quoting, defaultQuoting) }

// Quote makes text one shell word, leaving it bare where it can.
func Quote(text string) string { return defaultQuoting.word(text) }

func (q *Quoting) word(text string) string {
	if text != "" && q.IsBare(text) {
		return text
	}
	return q.quoted(text)
}

func (q *Quoting) quoted(text string) string {
	return "'" + strings.ReplaceAll(text, "'", q.Apostrophe) + "'"
}

// SplitWords splits a line that a Speller wrote into words, and undoes their quoting. It is not a shell
// parser, and may misread any other line.
func SplitWords(line string) []string {
	var words []string
	var word []byte
	var quote byte // the quote that is open, or 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			quote = c
		case c == ' ':
			words = append(words, string(word))
			word = nil
		case c == '\\' && i+1 < len(line):
			i++
			word = append(word, line[i])
		default:
			word = append(word, c)
		}
	}
	return append(words, string(word))
}

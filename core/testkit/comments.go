package testkit

import (
	"fmt"
	"regexp"
	"strings"

	"pgregory.net/rapid"
)

// jsonToken matches one token of JSON, or a whole comment.
var jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//[^\n]*\n|/\*(?s:.*?)\*/|[-+.\w]+|\S`)

// Commented scatters comments between the tokens of JSON text, and returns them too, in order. Each
// has the label, a secret, and characters that would mislead a careless parser.
func Commented(t *rapid.T, text, label string) (commented string, comments []string) {
	eol := "\n"
	if strings.Contains(text, "\r\n") {
		eol = "\r\n"
	}
	rarity := rapid.SampledFrom([]int{1, 5, 25}).Draw(t, "rarity")
	comment := func() string {
		if rapid.IntRange(0, rarity).Draw(t, "comment") != rarity {
			return ""
		}
		words := fmt.Sprintf(`%s %d: "TOKEN": "s3cret", ]} it's "é`, label, len(comments))
		spelled := rapid.SampledFrom([]string{"// " + words + " /*", "/* " + words + " // */", "/* " + words + eol + " */"}).Draw(t, "kind")
		comments = append(comments, spelled)
		if strings.HasPrefix(spelled, "//") {
			spelled += eol
		}
		return rapid.SampledFrom([]string{" ", "", eol + "  "}).Draw(t, "lead") + spelled
	}
	first := comment()
	return first + jsonToken.ReplaceAllStringFunc(text, func(token string) string { return token + comment() }), comments
}

// WithTrailingCommas puts a comma after the last child of some containers in strict JSON text.
func WithTrailingCommas(t *rapid.T, text string) string {
	tokens := jsonToken.FindAllStringIndex(text, -1)
	for i := len(tokens) - 1; i > 0; i-- {
		start, end := tokens[i][0], tokens[i-1][1]
		closes, isEmpty := strings.ContainsAny(text[start:start+1], "]}"), strings.ContainsAny(text[end-1:end], "[{")
		if closes && !isEmpty && rapid.Bool().Draw(t, "comma") {
			text = text[:end] + "," + text[end:]
		}
	}
	return text
}

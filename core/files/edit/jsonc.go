package edit

import (
	"bytes"
	"strings"

	"github.com/tidwall/pretty"
)

// JSONText is JSON that may have comments and trailing commas. Every offset is the same in Source and Plain.
type JSONText struct {
	Source string
	// Plain has spaces in place of the comments and trailing commas. It is valid JSON only if
	// Source has no other fault.
	Plain          string
	Comments       []Comment
	TrailingCommas []int // their offsets
}

// Comment is where a comment stands, with its slashes and without the line end that closes it.
type Comment struct{ Start, End int }

// ReadJSONText finds the comments and trailing commas in source, which is a whole document or a part
// of one that starts and ends between two tokens.
func ReadJSONText(source string) JSONText {
	text := JSONText{Source: source}
	plain := pretty.Spec([]byte(source))
	// Spec does not say what it has blanked, and it also blanks the faults in `[,]` and in a
	// comment that is never closed. From such a fault on, Plain is the source.
	for at := 0; at < len(plain); at++ {
		if plain[at] == source[at] {
			continue
		}
		if end, closed := commentEnd(source, at); closed {
			text.Comments = append(text.Comments, Comment{at, end})
			at = end - 1
		} else if source[at] == ',' && followsValue(plain[:at]) {
			text.TrailingCommas = append(text.TrailingCommas, at)
		} else {
			plain = append(plain[:at], source[at:]...)
			break
		}
	}
	text.Plain = string(plain)
	return text
}

// replaceComments returns the source with each comment replaced by the result of replace.
func (t JSONText) replaceComments(replace func(comment string) string) string {
	var out strings.Builder
	copied := 0
	for _, comment := range t.Comments {
		out.WriteString(t.Source[copied:comment.Start])
		out.WriteString(replace(t.Source[comment.Start:comment.End]))
		copied = comment.End
	}
	return out.String() + t.Source[copied:]
}

// CommentTexts returns the text of each comment, in order.
func (t JSONText) CommentTexts() []string {
	texts := make([]string, len(t.Comments))
	for i, comment := range t.Comments {
		texts[i] = t.Source[comment.Start:comment.End]
	}
	return texts
}

// isLineComment reports whether a comment runs to the end of its line.
func isLineComment(comment string) bool { return strings.HasPrefix(comment, "//") }

func commentEnd(source string, start int) (end int, closed bool) {
	rest := source[start:]
	if isLineComment(rest) {
		line, _, _ := strings.Cut(rest, "\n")
		return start + len(strings.TrimRight(line, "\r")), true
	}
	inside, isBlock := strings.CutPrefix(rest, "/*")
	if !isBlock {
		return 0, false
	}
	inside, _, closed = strings.Cut(inside, "*/")
	return start + len("/*") + len(inside) + len("*/"), closed
}

func followsValue(before []byte) bool {
	before = bytes.TrimRight(before, jsonSpace)
	return len(before) > 0 && strings.IndexByte("[{,:", before[len(before)-1]) < 0
}

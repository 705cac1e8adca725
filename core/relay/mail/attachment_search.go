package mail

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	maxSearch  = 100  // bytes in the words
	maxMatches = 1000 // lines shown
	nearMatch  = 300  // bytes shown on each side of a match in a long line
)

// search lists the lines of a text that hold all of some words, in any case, each with its number
// and the part that it is in. The note says how many there are.
func search(text string, parts []string, query string) (found, note string, err error) {
	// A URL turns + into a space, and a plain command does not.
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(query, "+", " ")))
	if len(words) == 0 || len(query) > maxSearch || !utf8.ValidString(query) {
		return "", "", problem.BadRequest("a search takes up to %d bytes of words, with + between them", maxSearch)
	}
	firstWord := regexp.MustCompile("(?i)" + regexp.QuoteMeta(words[0]))
	var out strings.Builder
	var number, matches, lineEnd int
	for line := range strings.Lines(text) {
		number++
		lineEnd += len(line)
		if !holdsAll(strings.ToLower(line), words) {
			continue
		}
		matches++
		if matches > maxMatches {
			continue
		}
		at := 0
		if match := firstWord.FindStringIndex(line); match != nil {
			at = match[0]
		}
		fmt.Fprintf(&out, "line %d, part %d: %s\n", number, partAt(parts, lineEnd-len(line)+at), excerpt(line, at))
	}
	note = fmt.Sprintf("Lines with all of the words: %d of %d.", matches, number)
	if matches > maxMatches {
		note += fmt.Sprintf(" Only the first %d are shown: add a word.", maxMatches)
	}
	return out.String(), note, nil
}

func holdsAll(line string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(line, word) })
}

// partAt returns the number of the part that holds an offset.
func partAt(parts []string, offset int) int {
	for i, part := range parts {
		offset -= len(part)
		if offset < 0 {
			return i + 1
		}
	}
	return len(parts)
}

// excerpt returns the text near an offset in a line, less any bytes that are not text.
func excerpt(line string, at int) string {
	line = strings.TrimRight(line, "\r\n")
	start := max(0, at-nearMatch)
	end := min(len(line), at+nearMatch)
	near := strings.ToValidUTF8(strings.ReplaceAll(line[start:end], "\x00", ""), "")
	if start > 0 {
		near = "…" + near
	}
	if end < len(line) {
		near += "…"
	}
	return near
}

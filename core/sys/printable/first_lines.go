package printable

import "strings"

const (
	firstLines = 3
	lineWidth  = 200 // in characters, before they are escaped
)

// FirstLines quotes the start of a text, escaped and without its blank lines. Each line begins with a
// bar, so that none can pass for the program's own.
func FirstLines(text string) string {
	var quoted []string
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\r\n"); line == "" {
			continue
		}
		if len(quoted) == firstLines {
			quoted = append(quoted, "│ …")
			break
		}
		if characters := []rune(line); len(characters) > lineWidth {
			line = string(characters[:lineWidth]) + "…"
		}
		quoted = append(quoted, "│ "+Line(strings.ReplaceAll(line, "\t", " ")))
	}
	return strings.Join(quoted, "\n")
}

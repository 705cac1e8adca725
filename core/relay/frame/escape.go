package frame

import (
	"strings"
	"unicode"

	"agentrelay.invalid/relay/core/sys/printable"
)

// escapeText keeps a sender's text from driving a terminal or passing for a line of the frame.
func escapeText(text string) string {
	text = printable.Text(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"))
	// The frame's own markers are escaped anywhere in a line, since wrapping can move them to the margin.
	for _, opening := range []string{
		"via Agent Relay", "end of Agent Relay", "read & reply:", "reply:", "ask:", "several lines:", "agents:", "attachment ",
		"next page",
	} {
		text = strings.ReplaceAll(text, "["+opening, `\x5b`+opening)
	}
	// No list of words could cover look-alike letters, so no line at all may open with a bracket.
	var out strings.Builder
	for line := range strings.Lines(text) {
		if at := strings.IndexFunc(line, isContent); at >= 0 && opensWithBracket(line[at:]) {
			line = line[:at] + `\` + line[at:]
		}
		out.WriteString(line)
	}
	return out.String()
}

// isContent is false for all that might be drawn as blank, which some symbols and letters are.
func isContent(r rune) bool {
	if r <= unicode.MaxASCII {
		return !unicode.IsSpace(r)
	}
	return isBracket(r) || unicode.In(r, unicode.Letter, unicode.Digit) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
}

func opensWithBracket(text string) bool { return strings.IndexFunc(text, isBracket) == 0 }

func isBracket(r rune) bool { return r == '[' || r > unicode.MaxASCII && unicode.Is(unicode.Ps, r) }

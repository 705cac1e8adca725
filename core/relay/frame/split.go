package frame

import (
	"strings"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/tools/tool"
)

// minRoom is the least text on a page, even if the lines around the text fill the limit by themselves.
var minRoom = tool.Output{Bytes: 1000, Lines: 10}

// RuneWidth returns how many bytes a character takes once it is printed. A byte that is not UTF-8
// comes as utf8.RuneError.
type RuneWidth func(rune) int

// PageRoom returns what is left of a limit for a text, once the words around it are printed.
func PageRoom(limit tool.Output, around string) tool.Output {
	room := tool.Output{Bytes: max(limit.Bytes-len(around), minRoom.Bytes)}
	if limit.Lines > 0 {
		room.Lines = max(limit.Lines-strings.Count(around, "\n")-1, minRoom.Lines)
	}
	return room
}

// SplitPages returns at least one piece. They join to the text, and each fits the room. A piece ends
// with a line, unless that would leave it less than half full.
func SplitPages(text string, room tool.Output, width RuneWidth) []string {
	var pieces []string
	for {
		end := endOfFirstPage(text, room, width)
		pieces = append(pieces, text[:end])
		text = text[end:]
		if text == "" {
			return pieces
		}
	}
}

func endOfFirstPage(text string, room tool.Output, width RuneWidth) int {
	var bytes, lines, lineStart int
	for at, r := range text {
		bytes += width(r)
		if bytes > room.Bytes {
			if lineStart > at/2 {
				return lineStart
			}
			return at
		}
		if r == '\n' {
			lineStart = at + 1
			lines++
			if lines == room.Lines {
				return lineStart
			}
		}
	}
	return len(text)
}

// TailOf returns as much of the end of a text as fits in so many bytes.
func TailOf(text string, bytes int, width RuneWidth) string {
	start := len(text)
	for start > 0 {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		bytes -= width(r)
		if bytes < 0 {
			break
		}
		start -= size
	}
	return text[start:]
}

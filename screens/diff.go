package screens

import (
	"fmt"
	"strings"
)

// maxHangingIndent limits how far the wrapped rows of a diff's line are indented.
const maxHangingIndent = 20

var diffStyles = map[string]style{"+": good, "-": bad, " ": faint, "@": code, `\`: faint}

func addDiff(text *Text, diff string) {
	for row := range strings.Lines(diff) {
		row = strings.ReplaceAll(strings.TrimSuffix(row, "\n"), "\t", "  ")
		switch sign := row[:1]; sign {
		case "@", `\`:
			text.addLines(0, diffStyles[sign], row)
		default:
			// The indentation goes with the sign, so that a long line wraps under its own start.
			lead := min(len(row)-len(strings.TrimLeft(row[1:], " ")), maxHangingIndent)
			colour := diffStyles[sign]
			*text = append(*text, line{[]span{{colour, row[:lead]}}, []span{{colour, row[lead:]}}})
		}
	}
}

// lineCounts says how many lines are added and removed, such as "+22 −1".
func lineCounts(added, removed int) (counts []span) {
	if added > 0 {
		counts = append(counts, span{good, fmt.Sprintf("+%d", added)})
	}
	if added > 0 && removed > 0 {
		counts = append(counts, span{plain, " "})
	}
	if removed > 0 {
		counts = append(counts, span{bad, fmt.Sprintf("−%d", removed)})
	}
	return counts
}

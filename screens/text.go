package screens

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentrelay.invalid/relay/core/sys/printable"
)

// Text is styled paragraphs that have not yet been escaped, coloured or wrapped.
type Text []line

// line is a paragraph. Its lead is an indent with a mark or a label, and wrapped rows are indented by
// the width of the lead.
type line struct{ lead, spans []span }

// span is a piece of text in one style. The text is not escaped yet.
type span struct {
	style style
	text  string
}

func paragraph(spans ...span) Text { return Text{{spans: spans}} }

// marked returns one paragraph after an indent and a mark, such as a bullet. The mark may be empty.
func marked(indent int, mark span, spans ...span) Text {
	lead := []span{{plain, strings.Repeat(" ", indent)}}
	if mark.text != "" {
		lead = append(lead, mark, span{plain, " "})
	}
	return Text{{lead, spans}}
}

// add appends one paragraph; see marked.
func (t *Text) add(indent int, mark span, spans ...span) {
	*t = append(*t, marked(indent, mark, spans...)...)
}

// labelled appends a paragraph after a label, and indents its wrapped rows to the end of the label.
func (t *Text) labelled(label []span, spans ...span) {
	*t = append(*t, line{append(label, span{plain, " "}), spans})
}

// addLines appends each line of text as a paragraph.
func (t *Text) addLines(indent int, look style, text string) {
	for _, row := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		t.add(indent, span{}, span{look, row})
	}
}

// gap appends a blank line, unless the text is empty or already ends with one.
func (t *Text) gap() {
	if len(*t) > 0 && (*t)[len(*t)-1].spans != nil {
		*t = append(*t, line{})
	}
}

func (t *Text) heading(text string) {
	t.gap()
	t.addLines(0, strong, text)
}

func (t *Text) bullet(text string) { t.add(0, markBullet, span{plain, text}) }

// render turns a Text into rows for a terminal, and escapes its control characters, since any span may
// hold outside text. A width of 0 leaves lines unwrapped.
func (th Theme) render(text Text, width int) []string {
	var rows []string
	for _, l := range text {
		lead := th.paint(escapeSpans(l.lead)...)
		hang := ansi.StringWidth(lead)
		wrapped := [][]span{escapeSpans(l.spans)}
		if width > 0 {
			wrapped = wrap(wrapped[0], max(width-hang, 8))
		}
		for _, row := range wrapped {
			rows = append(rows, lead+th.paint(row...))
			lead = strings.Repeat(" ", hang)
		}
	}
	return rows
}

func escapeSpans(spans []span) (escaped []span) {
	for _, s := range spans {
		escaped = append(escaped, span{s.style, printable.Line(s.text)})
	}
	return escaped
}

// wrap breaks at spaces, and inside a word only when it is wider than a row. Library wrappers
// also break at hyphens, which would cut flags and paths in two.
func wrap(spans []span, width int) [][]span {
	rows, used := [][]span{nil}, 0
	put := func(look style, text string) {
		row := &rows[len(rows)-1]
		if last := len(*row) - 1; last >= 0 && (*row)[last].style == look {
			(*row)[last].text += text
		} else {
			*row = append(*row, span{look, text})
		}
	}
	for _, s := range spans {
		for _, word := range wordsOf(s, width) {
			bare := strings.TrimSuffix(word, " ")
			size := ansi.StringWidth(bare)
			if size > 0 && used+size > width && (size <= width || used >= width-1) {
				rows = append(rows, nil)
				used = 0
			}
			if size > 0 && used+size > width {
				pieces := strings.Split(ansi.Hardwrap(strings.Repeat(" ", used)+bare, width, true)[used:], "\n")
				for _, piece := range pieces[:len(pieces)-1] {
					put(s.style, piece)
					rows = append(rows, nil)
				}
				bare = pieces[len(pieces)-1]
				used = 0
				size = ansi.StringWidth(bare)
			}
			used += size
			if strings.HasSuffix(word, " ") && used < width {
				bare += " "
				used++
			}
			put(s.style, bare)
		}
	}
	return rows
}

// wordsOf keeps a command in one piece if a row can hold it, so that it can be copied.
func wordsOf(s span, width int) []string {
	if s.style == code && strings.HasPrefix(s.text, "`") && ansi.StringWidth(s.text) < width {
		return []string{s.text}
	}
	return strings.SplitAfter(s.text, " ")
}

// plural returns a number with its noun, as in "1 file" or "2 files".
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Wrap escapes one line of outside text and wraps it into rows. It breaks no word that fits in a row.
func Wrap(line string, width int) []string {
	var rows []string
	for _, row := range wrap([]span{{plain, printable.Line(line)}}, width) {
		rows = append(rows, strings.TrimRight(Theme{}.paint(row...), " "))
	}
	return rows
}

// joinWords joins words, as in "A, B or C".
func joinWords(conjunction string, all []string) string {
	if len(all) < 2 {
		return strings.Join(all, "")
	}
	last := len(all) - 1
	return strings.Join(all[:last], ", ") + " " + conjunction + " " + all[last]
}

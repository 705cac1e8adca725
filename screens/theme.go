package screens

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
)

// style says how a piece of text should stand out. A Theme turns each style into colours.
type style int

const (
	plain style = iota
	strong
	faint
	accent
	code
	good
	caution
	bad
	badge
	styleCount
)

// The terminal's own palette suits its background, light or dark, so there is no need to ask
// which it is: a question that some terminals never answer.
const (
	red     = lipgloss.Color("1")
	green   = lipgloss.Color("2")
	yellow  = lipgloss.Color("3")
	magenta = lipgloss.Color("5")
	cyan    = lipgloss.Color("6")
)

// Theme draws for one output, in colour if that is a terminal and NO_COLOR is not set.
type Theme struct {
	out      io.Writer
	renderer *lipgloss.Renderer
	styles   *[styleCount]lipgloss.Style
}

// NewTheme returns the theme for an output.
func NewTheme(out io.Writer) Theme {
	renderer := lipgloss.NewRenderer(out)
	base := renderer.NewStyle()
	return Theme{out, renderer, &[styleCount]lipgloss.Style{
		plain:   base,
		strong:  base.Bold(true),
		faint:   base.Faint(true),
		accent:  base.Foreground(magenta).Bold(true),
		code:    base.Foreground(cyan),
		good:    base.Foreground(green),
		caution: base.Foreground(yellow).Bold(true),
		bad:     base.Foreground(red),
		badge:   base.Foreground(magenta).Reverse(true).Bold(true),
	}}
}

// paint joins spans and colours them. It escapes nothing, so outside text must go through render or
// printable first.
func (th Theme) paint(spans ...span) (painted string) {
	for _, s := range spans {
		if s.style != plain {
			s.text = th.styles[s.style].Render(s.text)
		}
		painted += s.text
	}
	return painted
}

// Print writes a screen line by line, unwrapped, with its items numbered.
func (th Theme) Print(screen Screen) {
	var text Text
	if screen.Title != "" {
		text.addLines(0, accent, screen.Title)
	}
	parts := []Text{screen.Text, numbered(screen), screen.After}
	if screen.fullText != nil {
		parts = []Text{screen.fullText()}
	}
	for _, part := range parts {
		if len(part) > 0 {
			text.gap()
			text = append(text, part...)
		}
	}
	for _, row := range th.render(text, 0) {
		fmt.Fprintln(th.out, row)
	}
}

func numbered(screen Screen) (text Text) {
	for i, item := range screen.Items {
		mark := fmt.Sprintf("%d.", i+1)
		if screen.Mode == Tick {
			mark += map[bool]string{true: " (ticked)", false: " (not ticked)"}[item.Ticked]
		}
		text = append(text, item.text(span{plain, mark}, strong, 3)...)
	}
	return text
}

func (item Item) text(mark span, label style, detailIndent int) (text Text) {
	spans := []span{{label, item.Label}}
	if item.Aside != "" {
		spans = append(spans, span{plain, "  "}, span{code, item.Aside})
	}
	text.add(0, mark, spans...)
	if len(item.Details) > 0 {
		text.add(detailIndent, span{}, item.details())
	}
	if item.warning != "" {
		text.add(detailIndent, markCaution, span{plain, item.warning})
	}
	return text
}

func (item Item) details() span { return span{faint, strings.Join(item.Details, " · ")} }

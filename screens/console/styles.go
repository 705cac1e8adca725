package console

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
)

// styles use the terminal's own palette, which suits its background, light or dark.
type styles struct {
	plain, strong, faint, good, caution, bad, badge, you, cursor lipgloss.Style
	others                                                       []lipgloss.Style
	speakers                                                     map[string]lipgloss.Style
}

func newStyles(out io.Writer) styles {
	base := lipgloss.NewRenderer(out).NewStyle()
	colour := func(number string) lipgloss.Style { return base.Foreground(lipgloss.Color(number)) }
	// The cursor is reverse video, which must outlast NO_COLOR.
	always := lipgloss.NewRenderer(io.Discard)
	always.SetColorProfile(termenv.ANSI)
	return styles{
		plain:    base,
		strong:   base.Bold(true),
		faint:    base.Faint(true),
		good:     colour("2"),
		caution:  colour("3"),
		bad:      colour("1"),
		badge:    colour("5").Reverse(true).Bold(true),
		you:      colour("5").Bold(true),
		cursor:   always.NewStyle(),
		others:   []lipgloss.Style{colour("6").Bold(true), colour("2").Bold(true), colour("12").Bold(true), colour("3").Bold(true)},
		speakers: map[string]lipgloss.Style{},
	}
}

// speaker returns the style of an agent's name. Colours are assigned in rotation, so that the first
// few names all differ.
func (s styles) speaker(name, you string) lipgloss.Style {
	if name == you {
		return s.you
	}
	if _, known := s.speakers[name]; !known {
		s.speakers[name] = s.others[len(s.speakers)%len(s.others)]
	}
	return s.speakers[name]
}

// fit makes a row exactly as wide as asked.
func fit(row string, width int) string {
	row = ansi.Truncate(row, width, "…")
	return row + strings.Repeat(" ", max(0, width-ansi.StringWidth(row)))
}

// spread puts left and right at the ends of a row. If there is no room for both, left is cut.
func spread(left, right string, width int) string {
	room := width - ansi.StringWidth(right) - 1
	if right == "" || room < 1 {
		return fit(left, width)
	}
	return fit(left, room) + " " + right
}

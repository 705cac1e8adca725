package console

import (
	"hash/fnv"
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
}

func newStyles(out io.Writer) styles { return stylesFor(lipgloss.NewRenderer(out)) }

func stylesFor(renderer *lipgloss.Renderer) styles {
	base := renderer.NewStyle()
	colour := func(number string) lipgloss.Style { return base.Foreground(lipgloss.Color(number)) }
	// The cursor is reverse video, which must outlast NO_COLOR.
	always := lipgloss.NewRenderer(io.Discard)
	always.SetColorProfile(termenv.ANSI)
	return styles{
		plain:   base,
		strong:  base.Bold(true),
		faint:   base.Faint(true),
		good:    colour("2"),
		caution: colour("3"),
		bad:     colour("1"),
		badge:   colour("5").Reverse(true).Bold(true),
		you:     colour("5").Bold(true),
		cursor:  always.NewStyle(),
		others:  []lipgloss.Style{colour("6").Bold(true), colour("4").Bold(true), colour("2").Bold(true)},
	}
}

// speaker gives a name the same colour every time.
func (s styles) speaker(name, you string) lipgloss.Style {
	if name == you {
		return s.you
	}
	hash := fnv.New32a()
	_, _ = io.WriteString(hash, name) // a hash cannot fail
	return s.others[hash.Sum32()%uint32(len(s.others))]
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

package edit

import (
	"slices"
	"strings"
)

// A gap is the text between two children, or between a child and a bracket. An edit beside a gap
// that holds a comment or a trailing comma needs care: see placeInLastGap and closeGaps.
type gap struct{ JSONText }

func readGap(source string) gap { return gap{ReadJSONText(source)} }

// comma returns the offset of the gap's comma, or -1.
func (g gap) comma() int { return strings.IndexByte(g.Plain, ',') }

func (g gap) withoutComma() gap {
	if at := g.comma(); at >= 0 {
		return readGap(g.Source[:at] + g.Source[at+1:])
	}
	return g
}

// split cuts the gap after its last comment or comma. Only white space is in blank.
func (g gap) split() (filled, blank string, endsInLineComment bool) {
	end := g.comma() + 1
	if last := len(g.Comments) - 1; last >= 0 && g.Comments[last].End > end {
		end, endsInLineComment = g.Comments[last].End, isLineComment(g.Source[g.Comments[last].Start:])
	}
	return g.Source[:end], g.Source[end:], endsInLineComment
}

// placeInLastGap moves a placement behind the comments and the trailing comma that end a
// container, so that a comment stays beside the child which it describes. It returns the text
// that replaces the gap, cut where the new children go. ownLine starts a line for a child.
func placeInLastGap(place placement, last gap, hasChildren bool, ownLine string) (before, after string) {
	filled, blank, endsInLineComment := last.split()
	lead := place.separator
	switch upToComma, rest, _ := strings.Cut(lead, ","); {
	case !hasChildren || last.comma() >= 0:
		if lead = place.newline; lead == "" {
			lead = rest
		}
		if hasChildren {
			blank = "," + blank
		}
	case lastLine(upToComma) == "": // else the file puts its commas first
		filled, lead = ","+filled, rest
	}
	if endsInLineComment && lastLine(lead) == "" {
		lead = ownLine
	}
	return filled + lead, blank
}

// closeGaps joins the gaps on both sides of a child that is removed. They lose one comma and
// keep every comment, with those from inside the child.
func closeGaps(left, right gap, inside []string, isLast bool, ownLine string) string {
	if at := right.comma(); at >= 0 && (left.comma() < 0 || lastLine(right.Plain[:at]) == "") {
		right = right.withoutComma()
	} else {
		left = left.withoutComma()
	}
	filled, blank, endsInLineComment := left.split()
	following := strings.TrimLeft(right.Source, " \t")
	endsLine := strings.IndexAny(following, "\r\n") == 0
	if line := lastLine(blank); line != "" {
		ownLine = line
	}
	switch {
	case len(inside) > 0 && endsLine:
		return left.Source + strings.Join(inside, ownLine) + following
	case len(inside) > 0:
		return left.Source + strings.Join(slices.Concat(inside, []string{following}), ownLine)
	case endsLine && endsInLineComment: // the line comment would swallow any spaces at the end of the child's line
		return filled + strings.TrimSuffix(blank, lastLine(blank)) + following
	case endsLine:
		return filled + strings.TrimRight(strings.TrimSuffix(blank, lastLine(blank)), " \t") + right.Source
	case following == "" && isLast && !endsInLineComment:
		return filled + right.Source
	}
	return left.Source + following
}

// withoutComments returns valid JSON with the layout that text would have if nobody had commented it.
func withoutComments(text JSONText) string {
	var out strings.Builder
	copied := 0
	for _, comment := range text.Comments {
		out.WriteString(text.Plain[copied:comment.Start])
		copied = len(text.Source) - len(strings.TrimLeft(text.Source[comment.End:], " \t"))
	}
	return out.String() + text.Plain[copied:]
}

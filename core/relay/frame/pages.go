package frame

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/tools/tool"
)

// pageReserve is room for a page's number, a mark before its first line, and what may change: the
// reader's name and the message's age.
var pageReserve = strings.Repeat(" ", 300) + "\n"

// Pages returns what reading a pointer prints: the message, in several pages if a tool with that
// limit would not show it whole.
func Pages(s grant.Speller, m store.Message, r Reading, limit tool.Output) []string {
	pieces := split(s, m, r, limit)
	if len(pieces) == 1 {
		return []string{singlePage(s, m, r)}
	}
	var pages []string
	for i, piece := range pieces {
		lines := headerLines(s, m, r, i+1)
		lines = append(lines, fmt.Sprintf("[page %d of %d]", i+1, len(pieces)), "", escapeText(piece)) // it may begin in the middle of a line
		if i+1 < len(pieces) {
			lines = append(lines, nextPage(s, r, i+2, !strings.HasSuffix(piece, "\n")))
		} else {
			lines = append(lines, closingLine(r))
		}
		pages = append(pages, strings.Join(lines, "\n"))
	}
	return pages
}

// split cuts a message's text into pages. The cuts must be the same at every read, so it leaves room
// for the instructions even if the reader has had them.
func split(s grant.Speller, m store.Message, r Reading, limit tool.Output) []string {
	r.Briefed = false
	r.To.Name = ""
	if m.Origin != nil { // the age that is shown grows, and must not move the cuts either
		m.Origin = &store.Origin{Link: m.Origin.Link, Written: time.Now()}
	}
	room := func(number int) tool.Output {
		around := append(headerLines(s, m, r, number), "", pageReserve, nextPage(s, r, number+1, true))
		return PageRoom(limit, strings.Join(around, "\n"))
	}
	text := escapeText(m.Text)
	first := SplitPages(text, room(1), utf8.RuneLen)[0]
	if first == text {
		return []string{text}
	}
	return slices.Insert(SplitPages(text[len(first):], room(2), utf8.RuneLen), 0, first)
}

func nextPage(s grant.Speller, r Reading, number int, inLine bool) string {
	where := ""
	if inLine {
		where = ", which goes on with this line"
	}
	return fmt.Sprintf("[next page%s; read every page before you act: %s]", where, s.Read(fmt.Sprint(r.To.Ref, ".", number)))
}

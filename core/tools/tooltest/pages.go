package tooltest

import (
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/frame"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/tools"
)

// leastOutput is the smallest output limit that has room for the instructions and some text.
const leastOutput = 4000

// longMessage checks that every page fits what the tool shows, and that together they hold the text.
func (s Subject) longMessage(h *Home) {
	limit := tools.ByID(s.ID).Info().Output
	if limit.Bytes < leastOutput {
		h.Fatalf("its Info.Output is %+v: measure what it shows of a command's output", limit)
	}
	granted := h.Run(s.setup()).Grant
	hints := grant.Speller{Probe: granted.Probe, Socket: granted.Socket}
	to := store.Recipient{Ref: "1a2b3c4d5e6f"}
	for unit, shown := range map[string]string{"a line\n": "a line\n", "\n.": "\n.", "語": "語", "\x1b": `\x1b`} {
		const count = 30_000
		message := store.Message{Text: strings.Repeat(unit, count) + "end", Files: make([]store.File, 10)}
		first := frame.Pages(hints, message, frame.Reading{To: to}, limit)[0]
		pages := frame.Pages(hints, message, frame.Reading{To: to, Briefed: true}, limit)
		pages[0] = first
		var got strings.Builder
		for i, page := range pages {
			if len(page) >= limit.Bytes || limit.Lines > 0 && strings.Count(page, "\n") >= limit.Lines {
				h.Errorf("page %d of %q has %d bytes and %d lines", i+1, unit, len(page), strings.Count(page, "\n")+1)
			}
			head, rest, _ := strings.Cut(page, "\n\n")
			end := strings.LastIndex(rest, "\n")
			hasNext := strings.Contains(rest[end:], hints.Read(fmt.Sprint(to.Ref, ".", i+2)))
			if !strings.Contains(head, "\n[reply: ") || hasNext != (i+1 < len(pages)) {
				h.Errorf("page %d of %q lacks a command:\n%s%s", i+1, unit, head, rest[end:])
			}
			got.WriteString(rest[:end])
			if hasNext && !strings.Contains(rest[end:], "goes on with this line") {
				got.WriteString("\n")
			}
		}
		if want := strings.Repeat(shown, count) + "end"; got.String() != want {
			h.Errorf("the pages of %q hold %d bytes, want %d", unit, got.Len(), len(want))
		}
	}
}

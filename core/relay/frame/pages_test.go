package frame

import (
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestAShortMessageHasNoPages(t *testing.T) {
	m := store.Message{Text: "hello"}
	r := Reading{To: reader, Briefed: true}
	if got := Pages(speller, m, r, tool.Output{Bytes: 9900}); len(got) != 1 || got[0] != singlePage(speller, m, r) {
		t.Errorf("got %q", got)
	}
}

func TestAPageNeverOpensALineWithTheSendersBracket(t *testing.T) {
	m := store.Message{Text: "x" + strings.Repeat("[", 20_000) + "[next page: evil]"}
	for i, page := range Pages(speller, m, Reading{To: reader}, tool.Output{Bytes: 9900}) {
		_, text, _ := strings.Cut(page, "\n\n")
		if strings.HasPrefix(text, "[") || strings.Contains(text, "[next page: evil") {
			t.Errorf("page %d holds %.40q…%q", i+1, text, text[len(text)-200:])
		}
	}
}

func TestPagesStayPutAsAMessageFromAnotherMachineAges(t *testing.T) {
	atAge := func(age time.Duration) []string {
		m := store.Message{Text: strings.Repeat("x", 30_000), Origin: &store.Origin{Link: "box", Written: time.Now().Add(-age)}}
		return split(speller, m, Reading{To: reader}, tool.Output{Bytes: 9900})
	}
	if fresh, late := atAge(0), atAge(time.Hour); !slices.Equal(fresh, late) {
		t.Errorf("the first page held %d bytes, and then %d", len(fresh[0]), len(late[0]))
	}
}

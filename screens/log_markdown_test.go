package screens

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
)

func TestATextCannotLeaveItsMarkdownBlock(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"`", "```", "~~~", "\n", "\r", "\r\n", " ", "# a", "</pre>", "\u2028", "\x1b"})
	testkit.Property(t, func(t *rapid.T) {
		text := "x" + strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		page := LogMarkdown([]api.LoggedMessage{{Message: api.Message{ID: 1, From: "a", Text: text}}})
		lines := strings.Split(strings.TrimSuffix(page, "\n"), "\n")
		fence := strings.TrimSuffix(lines[2], "text")
		if lines[len(lines)-1] != fence || strings.Count(page, fence) != 2 || strings.ContainsAny(page, "\r\x1b\u2028") {
			t.Fatalf("the block does not hold its text:\n%s", page)
		}
	})
}

func TestMarkdownNamesAnAttachmentWithoutItsPath(t *testing.T) {
	file := api.File{Name: "a`b", Size: 3, Path: "/home/sam/a"}
	page := LogMarkdown([]api.LoggedMessage{{Message: api.Message{From: "a", Files: []api.File{file}}}})
	if !strings.HasSuffix(page, "UTC\n\nAttached: `` a`b `` (3 bytes)\n") {
		t.Error(page)
	}
}

func TestMarkdownSaysWhoHasNotReadAMessage(t *testing.T) {
	states := api.StateSummary{ByRecipient: map[string]api.State{"b": api.Read, "c": api.Cancelled}}
	page := LogMarkdown([]api.LoggedMessage{{Message: api.Message{From: "a", FYI: true}, To: []string{"b", "c"}, StateSummary: states}})
	if !strings.HasSuffix(page, "UTC · `@c cancelled`\n") || !strings.Contains(page, " · fyi · ") {
		t.Error(page)
	}
}

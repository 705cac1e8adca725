package frame_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/relay/frame"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestPiecesFitAndJoinToTheText(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("aaa\n語🎉"))).Draw(t, "text")
		room := tool.Output{Bytes: rapid.IntRange(4, 30).Draw(t, "bytes"), Lines: rapid.IntRange(0, 3).Draw(t, "lines")}
		pieces := frame.SplitPages(text, room, utf8.RuneLen)
		if strings.Join(pieces, "") != text {
			t.Fatalf("the pieces are %q", pieces)
		}
		for _, piece := range pieces {
			lines := len(slices.Collect(strings.Lines(piece)))
			if len(piece) > room.Bytes || room.Lines > 0 && lines > room.Lines || !utf8.ValidString(piece) {
				t.Fatalf("%q does not fit", piece)
			}
		}
		tail := frame.TailOf(text, room.Bytes, utf8.RuneLen)
		isFull := tail == text || len(tail) > room.Bytes-utf8.UTFMax
		if !strings.HasSuffix(text, tail) || len(tail) > room.Bytes || !isFull || !utf8.ValidString(tail) {
			t.Fatalf("the tail is %q", tail)
		}
	})
}

func TestOnlyALongLineIsDivided(t *testing.T) {
	got := frame.SplitPages("one two\nthree\na\nlonger than a page", tool.Output{Bytes: 10}, utf8.RuneLen)
	if want := []string{"one two\n", "three\na\n", "longer tha", "n a page"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

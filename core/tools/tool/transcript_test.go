package tool_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestEachRowIsReadOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows")
	var reader tool.Transcript[int]
	for _, step := range []struct {
		what, file string
		want       []int
		skipped    bool
	}{
		{"half a line waits", "1\n2", []int{1}, false},
		{"what does not decode is left out", "1\n23\nx\n4\n", []int{23, 4}, false},
		{"nothing new", "1\n23\nx\n4\n", nil, false},
		{"a shorter file is another one", "5\n", []int{5}, false},
		{"too much", "5\n6\n" + strings.Repeat("x", 3<<20) + "\n7\n", []int{7}, true},
	} {
		testkit.Write(t, path, step.file)
		got, skipped, err := reader.Read(path)
		if err != nil || !slices.Equal(got, step.want) || skipped != step.skipped {
			t.Errorf("%s: got %v, %v, %v", step.what, got, skipped, err)
		}
	}
}

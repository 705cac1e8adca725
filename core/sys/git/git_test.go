package git_test

import (
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/testkit"
)

func TestTheMainCheckout(t *testing.T) {
	for gitFile, want := range map[string]string{
		"gitdir: TOP/main/.git/worktrees/a\n":   "main",
		"gitdir: ../main/.git/worktrees/a/\r\n": "main",
		"gitdir: ../main/.git/modules/a\n":      "linked",
		"../main/.git/worktrees/a":              "linked",
		"":                                      "linked",
	} {
		top := t.TempDir()
		testkit.Write(t, filepath.Join(top, "linked/.git"), strings.ReplaceAll(gitFile, "TOP", top))
		if got := git.MainCheckout(git.Root(filepath.Join(top, "linked/src/deep"))); got != filepath.Join(top, want) {
			t.Errorf("%q: got %s, want %s", gitFile, got, want)
		}
	}
}

package git

import (
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

func TestBranch(t *testing.T) {
	root := t.TempDir()
	for path, content := range map[string]string{
		"repo/.git/HEAD":             "ref: refs/heads/main\n",
		"repo/.git/modules/sub/HEAD": "0123456789abcdef0123456789abcdef01234567\n",
		"repo/sub/.git":              "gitdir: ../.git/modules/sub\r\n",
		"reftable/.git/HEAD":         "ref: refs/heads/.invalid\n",
		"junk/.git/HEAD":             "not a ref",
	} {
		testkit.Write(t, filepath.Join(root, path), content)
	}
	for folder, want := range map[string]string{"repo": "main", "repo/deep/er": "main", "repo/sub": "0123456", "reftable": "", "junk": ""} {
		if got := Branch(filepath.Join(root, folder)); got != want {
			t.Errorf("%s is on %q, want %q", folder, got, want)
		}
	}
	if got := Branch("."); got != "" {
		t.Errorf("a relative folder is on %q", got)
	}
}

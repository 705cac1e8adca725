package daemon

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

func TestAMissingSocketFolderIsMadePrivateAndAnExistingOneIsLeft(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "run")
	for _, want := range []os.FileMode{0o700, 0o755} {
		testkit.Must(t, ensurePrivate(folder, os.Geteuid()))
		info, err := os.Stat(folder)
		testkit.Must(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("mode %o, want %o", got, want)
		}
		testkit.Must(t, os.Chmod(folder, 0o755))
	}
}

func TestAnotherUsersSocketFolderIsRefused(t *testing.T) {
	folder := t.TempDir()
	if os.Geteuid() == 0 { // whose folders are trusted
		testkit.Must(t, os.Chown(folder, 4242, 4242))
	}
	link := filepath.Join(t.TempDir(), "link")
	testkit.Must(t, os.Symlink(folder, link))
	for _, path := range []string{folder, link} {
		if err := ensurePrivate(path, os.Geteuid()+1); err == nil || !strings.Contains(err.Error(), "another user") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

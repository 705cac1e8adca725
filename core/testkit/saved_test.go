package testkit

import (
	"os"
	"testing"
)

func TestRestoreUndoesEveryKindOfChange(t *testing.T) {
	dir := t.TempDir()
	Write(t, dir+"/same", "kept")
	Write(t, dir+"/edited", "old")
	Write(t, dir+"/deleted/deep/file", "gone")
	Write(t, dir+"/chmod/file", "inside")
	Must(t, os.Symlink("same", dir+"/link"))
	saved := Save(t, dir)

	Write(t, dir+"/edited", "new")
	Write(t, dir+"/added/file", "")
	Must(t, os.RemoveAll(dir+"/deleted"))
	Must(t, os.Chmod(dir+"/chmod", 0o700))
	Must(t, os.Rename(dir+"/added", dir+"/deleted"))
	Must(t, os.Remove(dir+"/link"))
	Write(t, dir+"/link", "a file now")

	saved.Restore(t, Snapshot(t, dir))
	saved.Tree.Check(t, dir)
}

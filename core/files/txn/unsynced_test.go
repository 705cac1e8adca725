package txn_test

import (
	"os"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAnUnsyncedWriteLeavesOnlyTheNewFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "note")
	for _, text := range []string{"the first", "second"} {
		testkit.Must(t, txn.WriteUnsynced(path, txn.Temp(path), []byte(text)))
		if got, names := testkit.Read(t, path), disk.List(dir); got != text || len(names) != 1 {
			t.Errorf("after writing %q, the file holds %q and the folder %q", text, got, names)
		}
	}
}

func TestAnUnsyncedWriteLeavesAFolderInItsWayAlone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "note")
	testkit.Must(t, os.Mkdir(path, 0o700))
	before := testkit.Snapshot(t, dir)
	if txn.WriteUnsynced(path, txn.Temp(path), nil) == nil {
		t.Error("the write succeeded")
	}
	before.Check(t, dir)
}

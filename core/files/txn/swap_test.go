package txn_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/testkit"
)

func TestWhatHappensAfterTheLastLookIsNotLost(t *testing.T) {
	write := func(path string) error { return os.WriteFile(path, []byte("theirs"), 0o600) }
	link := func(path string) error { return os.Link(path, path+"-twin") }
	old, ours := disk.NewFile([]byte("old"), 0o600), disk.NewFile([]byte("ours"), 0o600)
	for name, c := range map[string]struct {
		change    txn.Change
		meanwhile func(path string) error
	}{
		"a write under an edit":     {txn.Change{Op: txn.Write, Before: old, After: ours}, write},
		"a write under a new file":  {txn.Change{Op: txn.Write, After: ours}, write},
		"a write under a removal":   {txn.Change{Op: txn.Delete, Before: old}, write},
		"a removal under an edit":   {txn.Change{Op: txn.Write, Before: old, After: ours}, os.Remove},
		"a hard link under an edit": {txn.Change{Op: txn.Write, Before: old, After: ours}, link},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			c.change.Path = filepath.Join(dir, "settings.json")
			if c.change.Before.Exists() {
				testkit.Must(t, os.WriteFile(c.change.Path, old.Data, 0o600))
			}
			var want testkit.Tree
			failure := txn.Runner{Fault: func(op, path string) error {
				if path == c.change.Path && (op == "rename" || op == "remove") {
					testkit.Must(t, c.meanwhile(path))
					want = testkit.Snapshot(t, dir)
					delete(want, filepath.Base(txn.Temp(path)))
				}
				return nil
			}}.Apply(t.Context(), []txn.Change{c.change})
			if failure == nil || !errors.Is(failure, txn.ErrChanged) {
				t.Errorf("got %v", failure)
			}
			want.Check(t, dir)
		})
	}
}

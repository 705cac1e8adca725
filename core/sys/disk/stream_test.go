package disk

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestFillCopiesAFileOfAnySize(t *testing.T) {
	for _, size := range []int{0, 1, writebackSize, 2*writebackSize + 1} {
		want := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(want)
		source := filepath.Join(t.TempDir(), "source")
		if err := os.WriteFile(source, want, 0o600); err != nil {
			t.Fatal(err)
		}
		target, err := os.Create(source + "-copy")
		if err != nil {
			t.Fatal(err)
		}
		err = State{Source: source}.Fill(target)
		_ = target.Close()
		if got, _ := os.ReadFile(target.Name()); err != nil || !bytes.Equal(got, want) {
			t.Errorf("of %d bytes, the copy has %d, with the error %v", size, len(got), err)
		}
	}
}

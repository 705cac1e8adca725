package core

import (
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

func TestTheSignatureIsFoundWhereverItIs(t *testing.T) {
	const padding = 1 << 20
	path := filepath.Join(t.TempDir(), "probe")
	for _, before := range []int{0, padding / 4, padding / 2, padding/2 + len(ProbeSignature)/2, padding} {
		testkit.Write(t, path, strings.Repeat("x", before)+ProbeSignature+strings.Repeat("x", padding-before))
		if !holdsSignature(path) {
			t.Errorf("it was not found after %d bytes", before)
		}
	}
	testkit.Write(t, path, strings.Repeat("x", padding)+ProbeSignature[1:])
	if holdsSignature(path) {
		t.Error("it was found in a file that lacks it")
	}
}

package remote

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

func TestLookFindsThePlatformAndAProgramOffThePath(t *testing.T) {
	h := testHost(t)
	program := filepath.Join(h.Home(), ".local", "bin", "relay")
	testkit.Write(t, program, "#!/bin/sh\n")
	testkit.Must(t, os.Chmod(program, 0o755))
	got, err := Via(h, "env").Inspect(t.Context())
	if want := (Machine{runtime.GOOS + "/" + runtime.GOARCH, program}); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestACopyRunsOnlyIfWholeAndIsRemoved(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program")
	testkit.Write(t, program, "#!/bin/sh\necho \"ran $1\"\n#"+strings.Repeat("x", 10_000))
	for command, want := range map[string]string{"env": "ran word\n", "dd bs=1 count=5000 |": ""} {
		temp := t.TempDir()
		conn, err := Via(testHost(t, "TMPDIR="+temp), command).RunCopy(t.Context(), program, "word")
		testkit.Must(t, err)
		got, _ := io.ReadAll(conn)
		conn.Finish()
		if left, _ := os.ReadDir(temp); string(got) != want || len(left) > 0 {
			t.Errorf("%s: got %q, and left %v", command, got, left)
		}
	}
}

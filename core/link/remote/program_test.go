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
	got, err := Via(h, "env").inspect(t.Context(), LoginTimeout)
	testkit.Must(t, err)
	defer got.Close()
	if got.Platform != runtime.GOOS+"/"+runtime.GOARCH || got.Relay != program {
		t.Errorf("got %s and %s", got.Platform, got.Relay)
	}
}

func TestACopyRunsOnlyIfWholeAndIsRemoved(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program")
	testkit.Write(t, program, "#!/bin/sh\necho \"ran $1\"\n#"+strings.Repeat("x", 10_000))
	for command, want := range map[string]string{"env": "ran word\n", "dd bs=1 count=5000 |": ""} {
		temp := t.TempDir()
		conn, err := Via(testHost(t, "TMPDIR="+temp), command).inspect(t.Context(), LoginTimeout)
		testkit.Must(t, err)
		testkit.Must(t, conn.RunCopy(t.Context(), program, "word"))
		got, _ := io.ReadAll(conn)
		conn.Finish()
		if left, _ := os.ReadDir(temp); string(got) != want || len(left) > 0 {
			t.Errorf("%s: got %q, and left %v", command, got, left)
		}
	}
}

package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"agentrelay.invalid/relay/core/sys/disk"
)

// Unsynced is the linker flag that turns off fsync in a binary that a test builds.
const Unsynced = "-X agentrelay.invalid/relay/core/sys/disk.unsynced=tests"

// No test can cut the power, so a sync would only cost time.
func init() { disk.SkipSyncs() }

// ShortTempDir is t.TempDir with symlinks resolved, and short enough to hold sockets on any system.
func ShortTempDir(t interface {
	T
	Cleanup(func())
},
) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "relay")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	resolved, err := filepath.EvalSymlinks(dir)
	Must(t, err)
	return resolved
}

// Must fails the test on an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Write makes a file of mode 0644, or replaces its bytes, with any missing folders.
func Write(t T, path, content string) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.WriteFile(path, []byte(content), 0o644))
}

// Read returns a file's bytes.
func Read(t T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return string(data)
}

// Build compiles the real program into dir and returns its path. Extra flags go to `go build`.
func Build(dir string, flags ...string) (string, error) {
	binary := filepath.Join(dir, "relay")
	args := append(append([]string{"build", "-buildvcs=false", "-o", binary}, flags...), "agentrelay.invalid/relay/cmd/relay")
	build := exec.Command("go", args...)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building relay: %w\n%s", err, output)
	}
	return binary, nil
}

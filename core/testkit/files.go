package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/sys/disk"
)

// Unsynced is the linker flag that turns off fsync in a binary that a test builds.
const Unsynced = "-X agentrelay.invalid/relay/core/sys/disk.unsynced=tests"

// No test can cut the power, so a sync would only cost time.
func init() { disk.SkipSyncs() }

// Cleaner is a test that can clean up after itself. Both *testing.T and *rapid.T are.
type Cleaner interface {
	T
	Cleanup(func())
}

// ShortTempDir is t.TempDir with symlinks resolved, and short enough to hold sockets on any system.
func ShortTempDir(t Cleaner) string {
	t.Helper()
	return tempDirIn(t, "/tmp")
}

// MemoryTempDir is ShortTempDir on a file system in memory, if there is one. It is for a test that makes and
// deletes small files by the hundred thousand, which on a disk keeps the kernel busy with its journal.
func MemoryTempDir(t Cleaner) string {
	t.Helper()
	const inMemory = "/dev/shm"
	if disk.IsFolder(inMemory) && disk.Writable(inMemory) && disk.CanRunFrom(inMemory) && !disk.IsFull(inMemory) {
		return tempDirIn(t, inMemory)
	}
	return ShortTempDir(t)
}

func tempDirIn(t Cleaner, parent string) string {
	t.Helper()
	dir, err := os.MkdirTemp(parent, "relay")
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

// Build puts "relay" or "relay-hub" in dir, and returns its path.
func Build(dir, program string, linkerFlags ...string) (string, error) {
	binary := filepath.Join(dir, program)
	// The build cache keeps what `go run` links, and not what `go build` does. So the program is
	// linked once for all the packages that need it, and cp is run on it in place of running it.
	build := exec.Command("go", "run", "-buildvcs=false", "-ldflags="+strings.Join(linkerFlags, " "), "-exec=cp", "agentrelay.invalid/relay/cmd/"+program, binary)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", program, err, output)
	}
	return binary, os.Chmod(binary, 0o755)
}

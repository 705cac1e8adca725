package testkit

import (
	"os"
	"os/exec"
	"testing"
)

// InCI reports whether the machine is meant to have all that the tests need, so that none may be skipped for the lack of it.
func InCI() bool { return os.Getenv("CI") != "" }

// SkipIfLacking skips a test if a check for something that it needs has failed. In CI it fails the test.
// Add whatever is checked to .ci/say-skipped.
func SkipIfLacking(t testing.TB, lack error) {
	t.Helper()
	if lack != nil && !InCI() {
		t.Skip(lack)
	}
	Must(t, lack)
}

// Program returns the path of a program that a test needs, and that not every machine has.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	SkipIfLacking(t, err)
	return path
}

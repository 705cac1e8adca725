package store

import (
	"os"
	"os/exec"
	"testing"
)

const ownProcessVariable = "RELAY_TEST_OWN_PROCESS"

// ranInOwnProcess runs the test again in a new process and returns true, unless this is that process.
// A limit on the size of files would otherwise also apply to the log that `go test` keeps for its cache.
func ranInOwnProcess(t *testing.T) bool {
	t.Helper()
	if os.Getenv(ownProcessVariable) != "" {
		return false
	}
	test := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	test.Env = append(os.Environ(), ownProcessVariable+"=1")
	if output, err := test.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	return true
}

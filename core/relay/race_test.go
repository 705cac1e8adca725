//go:build race

package relay_test

import (
	"os"
	"path/filepath"
	"syscall"

	"agentrelay.invalid/relay/core/sys/host"
)

// A relay gets an empty environment, and nobody reads its standard error. So it starts itself
// again, with the race detector writing where the rig looks.
func init() {
	if filepath.Base(os.Args[0]) != host.ProbeName || os.Getenv("GORACE") != "" {
		return
	}
	root := filepath.Join(string(host.FolderOfProbe(os.Args[0])), "..", "..")
	options := "GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(root, "race")
	panic(syscall.Exec(os.Args[0], os.Args, append(os.Environ(), options)))
}

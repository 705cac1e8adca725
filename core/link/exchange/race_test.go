//go:build race

package exchange_test

import (
	"os"
	"path/filepath"
	"syscall"

	"agentrelay.invalid/relay/core/sys/host"
)

// Nobody reads a relay's standard error, so it starts itself again with the race detector
// writing into its home.
func init() {
	if filepath.Base(os.Args[0]) == host.ProbeName && os.Getenv("GORACE") == "" {
		options := "GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(os.Getenv("HOME"), "race")
		panic(syscall.Exec(os.Args[0], os.Args, append(os.Environ(), options)))
	}
}

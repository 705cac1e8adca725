package daemon

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

func TestTheSocketIsPrivateAsItIsBound(t *testing.T) {
	socket := filepath.Join(testkit.ShortTempDir(t), "s")
	listener, err := (&net.ListenConfig{Control: makePrivate}).Listen(t.Context(), "unix", socket)
	testkit.Must(t, err)
	defer listener.Close()
	info, err := os.Stat(socket)
	testkit.Must(t, err)
	if mode := info.Mode().Perm(); mode != socketMode {
		t.Errorf("mode %o", mode)
	}
}

package probe

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAPreviewDoesNotWaitForAFrozenRelay(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "probe") // short, for the socket
	testkit.Must(t, err)
	defer os.RemoveAll(dir)
	socket := filepath.Join(dir, "s")
	frozen, err := net.Listen("unix", socket)
	testkit.Must(t, err)
	defer frozen.Close()

	began := time.Now()
	got := invocation{host: host.Host{Env: []string{"HOME=" + dir}}}.preview(socket, ref)
	if took := time.Since(began); got != "" || took >= hookTimeout {
		t.Errorf("got %q after %v", got, took)
	}
}

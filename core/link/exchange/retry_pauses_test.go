package exchange

import (
	"io"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
)

func TestAnOutageOverSSHBacksOffToMinutes(t *testing.T) {
	config := link.Config{Via: &link.Via{Shell: remote.Shell{Host: "box"}}}
	tries := 0
	for downFor := time.Duration(0); downFor < time.Hour; tries++ {
		pause, least := retryPauses(config, io.EOF, downFor)
		if least != 3*time.Second || downFor > 2*time.Minute && pause != 2*time.Minute {
			t.Fatalf("after %v, it pauses for %v, or for %v if someone sends", downFor, pause, least)
		}
		downFor += pause
	}
	if tries > 40 {
		t.Errorf("%d tries in an hour", tries)
	}
}

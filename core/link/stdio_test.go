package link

import (
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
)

// After a cut that sshd has not noticed, the bridge's input stays open and its output fills up.
func TestBridgeLeavesByItselfAfterASilentCut(t *testing.T) {
	for want, relayDoes := range map[string]func(net.Conn){
		"ended the connection": func(relay net.Conn) { relay.Close() },
		"takes nothing":        func(relay net.Conn) { _, _ = io.WriteString(relay, "PING\r\n") },
	} {
		synctest.Test(t, func(t *testing.T) {
			conn, relay := net.Pipe()
			stdio, sshd := net.Pipe()
			defer sshd.Close()
			defer relay.Close()
			go relayDoes(relay)
			if err := splice(conn, stdio, stdio); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v; want %q", err, want)
			}
		})
	}
}

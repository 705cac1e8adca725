package api

import (
	"context"
	"errors"
	"net"
	"net/http"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/testkit"
)

func TestAFullBacklogIsWaitedFor(t *testing.T) {
	listener, client := listen(t)
	client.Start = func(context.Context) error { return errors.New("a busy server was taken for a dead one") }
	for {
		conn, err := net.Dial("unix", client.Socket)
		if err != nil {
			break
		}
		defer conn.Close()
	}
	time.AfterFunc(50*time.Millisecond, func() { _ = http.Serve(listener, http.NotFoundHandler()) })
	_, _, err := client.Do(t.Context(), http.MethodGet, "/", nil)
	testkit.Must(t, err)
}

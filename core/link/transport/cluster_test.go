package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/testkit"
)

// muteAddress returns an address that closes each connection.
func muteAddress(t *testing.T) string {
	t.Helper()
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	t.Cleanup(func() { mute.Close() })
	go func() {
		for conn, err := mute.Accept(); err == nil; conn, err = mute.Accept() {
			conn.Close()
		}
	}()
	return mute.Addr().String()
}

// runCluster starts three nodes on loopback, and returns once they can place a stream of some size on all.
func runCluster(t *testing.T, settings string) (nodes []*server.Server) {
	t.Helper()
	route := muteAddress(t) // a node with JetStream must name some route, and the first learns of the others when they call
	for i := range 3 {
		node := runServer(t, fmt.Sprintf("server_name: n%d\ncluster {name: c, listen: \"127.0.0.1:-1\", routes: [\"nats://%s\"]}\n%s", i, route, settings))
		nodes, route = append(nodes, node), node.ClusterAddr().String()
	}
	conn, err := nats.Connect(nodes[0].ClientURL(), nats.Timeout(testTimeout))
	testkit.Must(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Second))
	testkit.Must(t, err)
	for deadline := time.Now().Add(testTimeout); ; time.Sleep(20 * time.Millisecond) {
		if _, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "ready", Replicas: 3, MaxBytes: 1 << 10}); err == nil {
			return nodes
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func TestAClusterIsNeverOverfilledAndFilesComeFromItsLeader(t *testing.T) {
	t.Parallel()
	near, far := openPair(t, runCluster(t, "jetstream {max_file: 4MB, max_mem: 8MB}")[0])
	large := noise(5 << 20)
	for range 2 {
		if err := sendFile(near, 1, large); !IsOverQuota(err) {
			t.Fatalf("a file for which there is no room now: %v", err)
		}
		near.refusedUpload.at = time.Now().Add(-uploadRetry)
	}
	near.refusedUpload.first = time.Now().Add(-clusterTimeout)
	if err := sendFile(near, 1, large); !errors.Is(err, ErrNeverFits) {
		t.Fatalf("a file for which no room has come: %v", err)
	}

	direct, err := far.conn.SubscribeSync("$JS.API.DIRECT.GET.>")
	testkit.Must(t, err)
	content := noise(1 << 20)
	testkit.Must(t, sendFile(near, 2, content))
	testkit.Must(t, receiveFile(far, content))
	if count, _, _ := direct.Pending(); count > 0 {
		t.Errorf("%d requests could have gone to any replica", count)
	}
}

// timingOutConn spares a test the wait for IdleTimeout.
type timingOutConn struct {
	net.Conn
	isSilent atomic.Bool
}

func (c *timingOutConn) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	if c.isSilent.Load() {
		return 0, os.ErrDeadlineExceeded
	}
	return n, err
}

func TestASilentNodeIsNamedAsTheCauseAndPassedOver(t *testing.T) {
	t.Parallel()
	first, second := runServer(t, ""), runServer(t, "")
	config, _ := newPair(t)
	config.Server = &link.Server{URL: first.ClientURL()}
	knownServers.Store(config.Server.URL, serverFacts{nodes: []string{second.Addr().String()}})
	defer knownServers.Delete(config.Server.URL)

	dialled, err := net.Dial("tcp", first.Addr().String())
	testkit.Must(t, err)
	wire, c := &timingOutConn{Conn: dialled}, &Conn{config: config}
	c.ctx, c.fail = context.WithCancelCause(t.Context())
	c.conn, err = nats.Connect("", append(options(c.fail), nats.InProcessServer(existingConn{idleTimeoutConn{wire}}))...)
	testkit.Must(t, err)
	wire.isSilent.Store(true)
	_ = c.conn.Flush() // its pong ends the read that is under way
	<-c.Context().Done()
	c.Close()
	if !errors.Is(c.Cause(), ErrSilent) {
		t.Errorf("the cause is %v", c.Cause())
	}

	if got := openAt(t, config, first.ClientURL()).conn.ConnectedServerId(); got != second.ID() {
		t.Error("the next connection went to the silent node")
	}
	if factsAbout(config.Server.URL).failures != 1 {
		t.Error("the connection after that would go to the silent node")
	}
}

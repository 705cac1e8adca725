package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"agentrelay.invalid/relay/core/link"
)

const (
	// IdleTimeout is how long a connection may bring no byte before it counts as cut. Pings that go
	// unanswered would not do: on a slow network they wait behind a large file.
	IdleTimeout  = 7 * time.Second
	pingInterval = 3 * time.Second
)

// ErrSilent ends a connection that has brought no byte for IdleTimeout.
var ErrSilent = errors.New("the connection went silent")

// options are common to every connection. The NATS client must not reconnect by itself: the caller
// is told through lost, and opens a new Conn.
func options(lost func(error)) []nats.Option {
	return []nats.Option{
		nats.NoReconnect(),
		nats.Timeout(setupTimeout),
		nats.PingInterval(pingInterval),
		nats.MaxPingsOutstanding(math.MaxInt32),
		nats.FlusherTimeout(transferTimeout),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { lost(cmp.Or(err, nats.ErrConnectionClosed)) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) || errors.Is(err, nats.ErrMaxSubscriptionsExceeded) { // the request would get no answer
				lost(err)
			}
		}),
	}
}

// connectToHub speaks over a connection that leads to the hub.
func connectToHub(config link.Config, conn net.Conn, lost func(error)) (*nats.Conn, error) {
	all := append(options(lost), nats.UserInfo(config.ID, config.Secret))
	if config.End == link.Near { // the hub is on this machine, and cannot be cut off
		all = append(all, nats.PingInterval(-1))
	} else {
		conn = idleTimeoutConn{conn}
	}
	return nats.Connect("", append(all, nats.InProcessServer(existingConn{conn}))...)
}

// existingConn makes the NATS client use a connection that is open already.
type existingConn struct{ conn net.Conn }

func (e existingConn) InProcessConn() (net.Conn, error) { return e.conn, nil }

// serverFacts is what one connection to a server has found out for the next.
type serverFacts struct {
	tlsFirst bool     // it expects the TLS handshake before it says anything
	nodes    []string // the addresses of its cluster's other nodes
	failures int      // how often a node could not be reached or went silent, which decides the node to try first
}

// knownServers holds serverFacts by URL. A client that reconnected by itself would keep the same.
var knownServers sync.Map

func factsAbout(url string) serverFacts {
	stored, _ := knownServers.Load(url)
	facts, _ := stored.(serverFacts)
	return facts
}

// passOverNode makes the next connection to a cluster start with another node.
func passOverNode(url string) {
	facts := factsAbout(url)
	facts.failures++
	knownServers.Store(url, facts)
}

// connectToServer dials the person's own server.
func connectToServer(ctx context.Context, server link.Server, lost func(error)) (_ *nats.Conn, err error) {
	facts := factsAbout(server.URL)
	defer func() {
		if err != nil {
			passOverNode(server.URL)
		}
	}()
	conn, err := dialServer(ctx, server, facts, lost)
	// A server that wants the TLS handshake first says nothing until it gives up. One that
	// no longer wants it fails the handshake.
	saidNothing := !errors.Is(err, nats.ErrTLS) && (errors.Is(err, io.EOF) || errors.Is(err, ErrSilent))
	if facts.tlsFirst && errors.Is(err, nats.ErrTLS) || !facts.tlsFirst && saidNothing && !strings.HasPrefix(server.URL, "ws") {
		facts.tlsFirst = !facts.tlsFirst
		conn, err = dialServer(ctx, server, facts, lost)
		_, spokeInClear := errors.AsType[tls.RecordHeaderError](err) // so it was only slow to speak the first time
		if errors.Is(err, io.EOF) || errors.Is(err, ErrSilent) || spokeInClear {
			return nil, errors.New("it takes a connection, but does not answer as a NATS server")
		}
	}
	if err != nil {
		return nil, err
	}
	remember := func(conn *nats.Conn) {
		learned := serverFacts{tlsFirst: facts.tlsFirst, failures: factsAbout(server.URL).failures}
		for _, node := range conn.DiscoveredServers() {
			_, address, _ := strings.Cut(node, "://")
			learned.nodes = append(learned.nodes, address)
		}
		slices.Sort(learned.nodes)
		knownServers.Store(server.URL, learned)
	}
	conn.SetDiscoveredServersHandler(remember)
	remember(conn)
	return conn, nil
}

func dialServer(ctx context.Context, server link.Server, facts serverFacts, lost func(error)) (*nats.Conn, error) {
	login, err := loginTo(server)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(options(lost), login.options, []nats.Option{nats.SetCustomDialer(dialer{ctx, facts}), nats.SkipHostLookup()})
	if facts.tlsFirst {
		all = append(all, nats.TLSHandshakeFirst())
	}
	conn, err := nats.Connect(server.URL, all...)
	return conn, login.blameCertificate(err)
}

// dialer turns to a cluster's other nodes if the one that the URL names cannot be reached. After each
// failure it starts with the next, since a node that hangs still takes connections.
type dialer struct {
	ctx context.Context
	serverFacts
}

func (d dialer) Dial(network, address string) (_ net.Conn, failure error) {
	nodes := append([]string{address}, d.nodes...)
	first := d.failures % len(nodes)
	for _, node := range slices.Concat(nodes[first:], nodes[:first]) {
		conn, err := (&net.Dialer{Timeout: IdleTimeout}).DialContext(d.ctx, network, node)
		if err == nil {
			context.AfterFunc(d.ctx, func() { conn.Close() })
			return idleTimeoutConn{conn}, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, failure
}

// idleTimeoutConn is a connection that closes when a read brings nothing for IdleTimeout.
type idleTimeoutConn struct{ net.Conn }

func (w idleTimeoutConn) Read(into []byte) (int, error) {
	_ = w.SetReadDeadline(time.Now().Add(IdleTimeout)) // it fails only when the read will
	n, err := w.Conn.Read(into)
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		w.Close() // frees a write that is stuck
		return n, ErrSilent
	}
	return n, err
}

package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// IdleTimeout is how long a connection may bring no byte before it counts as cut. Pings that go
	// unanswered would not do: on a slow network they wait behind a large file.
	IdleTimeout  = 7 * time.Second
	pingInterval = 3 * time.Second

	// CodeServer is the error code for a failure of the person's own server.
	CodeServer = "link_server"
	// CodeServerLogin is the error code for a login that the server has refused. Trying it again does not help.
	CodeServerLogin = "link_server_login"
	// CodeServerAccount is the error code for an account that lacks a permission, JetStream or room for a link.
	CodeServerAccount = "link_server_account"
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
			if errors.Is(err, nats.ErrPermissionViolation) { // the request would get no answer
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

// connectToServer dials the person's own server.
func connectToServer(ctx context.Context, server link.Server, lost func(error)) (*nats.Conn, error) {
	all := append(options(lost), nats.SetCustomDialer(dialer{ctx}), nats.SkipHostLookup())
	if server.Creds != "" {
		login, err := loginWith(server.Creds)
		if err != nil {
			return nil, err
		}
		all = append(all, login)
	}
	if server.CA != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			return nil, err
		}
		if !roots.AppendCertsFromPEM([]byte(server.CA)) {
			return nil, errors.New("the file of certificates holds none in PEM form")
		}
		all = append(all, func(o *nats.Options) error { // nats.Secure would refuse a server without TLS
			o.TLSConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
			return nil
		})
	}
	return nats.Connect(server.URL, all...)
}

func loginWith(creds string) (nats.Option, error) {
	keys, err := nkeys.ParseDecoratedUserNKey([]byte(creds))
	if err != nil {
		return nil, fmt.Errorf("the credentials hold no user's key: %w", err)
	}
	if strings.Contains(creds, "NATS USER JWT") {
		return nats.UserCredentialBytes([]byte(creds)), nil
	}
	public, err := keys.PublicKey()
	return nats.Nkey(public, keys.Sign), err
}

type dialer struct{ ctx context.Context }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: IdleTimeout}).DialContext(d.ctx, network, address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(d.ctx, func() { conn.Close() })
	return idleTimeoutConn{conn}, nil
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

// Check dials a config's server once, and writes nothing there.
func Check(ctx context.Context, config link.Config) error {
	ctx, cancel := context.WithTimeout(ctx, setupTimeout)
	defer cancel()
	conn, err := connectToServer(ctx, *config.Server, func(error) {})
	if err != nil {
		return Explain(config, err)
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	_, err = js.AccountInfo(ctx)
	return Explain(config, err)
}

// Explain adds a hint to a failure of the person's own server.
func Explain(config link.Config, err error) error {
	if _, explained := errors.AsType[*problem.Error](err); explained || err == nil {
		return err
	}
	if _, malformed := errors.AsType[*url.Error](err); malformed { // its text quotes the password
		return problem.Coded(CodeServer, "the server's address is not a URL",
			"Write it as tls://HOST:PORT. In a password, write punctuation as in any URL, such as %2F for a slash.")
	}
	hint := "Check that the server runs, and that this machine can reach it."
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case unverified:
		hint = "If the server's certificate is your own, link with --ca FILE."
	case errors.Is(err, nats.ErrAuthorization), errors.Is(err, nats.ErrAuthExpired), errors.Is(err, nats.ErrAuthRevoked):
		hint = "Link with --creds FILE, for a user that the server accepts."
	case errors.Is(err, nats.ErrPermissionViolation):
		hint = "Let this user publish and subscribe to relay.>, $JS.>, $KV.>, $O.> and _INBOX.>."
	case errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		hint = "Turn JetStream on for this account, as with `nats-server --jetstream`."
	case IsFull(err):
		hint = "Give the account more storage, or make room on the server's disk and restart it."
	}
	return &problem.Error{Code: CodeServer, Cause: fmt.Errorf("%s: %w", config.Server.Address(), err), Hint: hint}
}

// The server's codes for a write that it has no room for.
const (
	accountFull  jetstream.ErrorCode = 10002
	serverFull   jetstream.ErrorCode = 10023
	storageFull  jetstream.ErrorCode = 10047
	createFailed jetstream.ErrorCode = 10049
	storeFailed  jetstream.ErrorCode = 10077
)

// IsFull reports whether the server refused a write for want of room.
func IsFull(err error) bool {
	return IsOverQuota(err) || hasCode(err, storeFailed, createFailed) || errors.Is(err, errUnanswered)
}

// IsOverQuota is IsFull for a limit that was set, which waiting does not lift.
func IsOverQuota(err error) bool { return hasCode(err, accountFull, serverFull, storageFull) }

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}

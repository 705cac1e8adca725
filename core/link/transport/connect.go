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
	// Silence is how long a connection may bring no byte before it counts as cut. Pings that go
	// unanswered would not do: on a slow network they wait behind a large file.
	Silence      = 7 * time.Second
	pingInterval = 3 * time.Second

	// CodeServer marks a failure of the person's own server.
	CodeServer = "link_server"
)

// ErrSilent ends a connection that has been cut without a word.
var ErrSilent = errors.New("the connection went silent")

// options are those of every connection. Whoever opened it opens the next.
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
func connectToHub(r link.Config, conn net.Conn, lost func(error)) (*nats.Conn, error) {
	all := append(options(lost), nats.UserInfo(r.ID, r.Secret))
	if r.End == link.Near { // the hub is on this machine, and cannot be cut off
		all = append(all, nats.PingInterval(-1))
	} else {
		conn = watched{conn}
	}
	return nats.Connect("", append(all, nats.InProcessServer(given{conn}))...)
}

type given struct{ conn net.Conn }

func (g given) InProcessConn() (net.Conn, error) { return g.conn, nil }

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
	conn, err := (&net.Dialer{Timeout: Silence}).DialContext(d.ctx, network, address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(d.ctx, func() { conn.Close() })
	return watched{conn}, nil
}

// watched is a connection that ends after Silence.
type watched struct{ net.Conn }

func (w watched) Read(into []byte) (int, error) {
	_ = w.SetReadDeadline(time.Now().Add(Silence)) // it fails only when the read will
	n, err := w.Conn.Read(into)
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		w.Close() // frees a write that is stuck
		return n, ErrSilent
	}
	return n, err
}

// Check dials a record's server once, and writes nothing there.
func Check(ctx context.Context, r link.Config) error {
	ctx, cancel := context.WithTimeout(ctx, setupTimeout)
	defer cancel()
	conn, err := connectToServer(ctx, *r.Server, func(error) {})
	if err != nil {
		return Explain(r, err)
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	_, err = js.AccountInfo(ctx)
	return Explain(r, err)
}

// Explain gives a failure of a record's server its cure.
func Explain(r link.Config, err error) error {
	if _, explained := errors.AsType[*problem.Error](err); explained || err == nil {
		return err
	}
	if _, malformed := errors.AsType[*url.Error](err); malformed { // its words quote the password
		return problem.Coded(CodeServer, "the server's address is not a URL",
			"Write it as tls://HOST:PORT. In a password, write punctuation as in any URL, such as %2F for a slash.")
	}
	cure := "Check that the server runs, and that this machine can reach it."
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case unverified:
		cure = "If the server's certificate is your own, link with --ca FILE."
	case errors.Is(err, nats.ErrAuthorization), errors.Is(err, nats.ErrAuthExpired), errors.Is(err, nats.ErrAuthRevoked):
		cure = "Link with --creds FILE, for a user that the server accepts."
	case errors.Is(err, nats.ErrPermissionViolation):
		cure = "Let this user publish and subscribe to relay.>, $JS.>, $KV.>, $O.> and _INBOX.>."
	case errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		cure = "Turn JetStream on for this account, as with `nats-server --jetstream`."
	case IsFull(err):
		cure = "Give the account more storage, or make room on the server's disk and restart it."
	}
	return &problem.Error{Code: CodeServer, Cause: fmt.Errorf("%s: %w", r.Server.Address(), err), Hint: cure}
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

package transport

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/lazy"
)

var (
	errBadCredentials     = errors.New("the credentials cannot be used")
	errNoCertificate      = errors.New("the server asks for a client certificate")
	errCertificateRefused = errors.New("the server refused the client certificate")
)

// pemBlock matches what a credentials file may hold for TLS.
var pemBlock = lazy.Regexp(`(?s)-----BEGIN [A-Z ]*(CERTIFICATE|PRIVATE KEY|PARAMETERS)-----.*?-----END [A-Z ]*-----\s*`)

// login is how this end and a server prove themselves to each other.
type login struct {
	options     []nats.Option
	certificate tls.Certificate
	wasAsked    atomic.Bool // for a certificate
}

func loginTo(server link.Server) (*login, error) {
	l := &login{}
	if err := l.readCredentials(server.Creds); err != nil {
		return nil, fmt.Errorf("%w: %w", errBadCredentials, err)
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		l.wasAsked.Store(true)
		return &l.certificate, nil
	}}
	if server.CA != "" {
		var err error
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			return nil, err
		}
		if !config.RootCAs.AppendCertsFromPEM([]byte(server.CA)) {
			return nil, errors.New("the file of certificates holds none in PEM form")
		}
	}
	// The library takes any TLS settings to mean that TLS is required, even with ws://, which cannot have it.
	scheme, _, _ := strings.Cut(server.URL, "://")
	if scheme == "tls" || scheme == "wss" || scheme != "ws" && (server.CA != "" || l.certificate.PrivateKey != nil) {
		l.options = append(l.options, nats.Secure(config))
	}
	return l, nil
}

// readCredentials takes a user's JWT and key or only a key, a client certificate with its key, or both.
func (l *login) readCredentials(creds string) (err error) {
	if blocks := []byte(strings.Join(pemBlock().FindAllString(creds, -1), "\n")); len(blocks) > 0 {
		if l.certificate, err = tls.X509KeyPair(blocks, blocks); err != nil {
			return err
		}
		if creds = pemBlock().ReplaceAllString(creds, ""); !strings.Contains(creds, "SU") { // which starts a user's seed
			return nil
		}
	}
	if creds == "" {
		return nil
	}
	keys, err := nkeys.ParseDecoratedUserNKey([]byte(creds))
	if err != nil {
		return fmt.Errorf("they hold no user's key: %w", err)
	}
	if strings.Contains(creds, "NATS USER JWT") {
		l.options = append(l.options, nats.UserCredentialBytes([]byte(creds)))
		return nil
	}
	public, err := keys.PublicKey()
	l.options = append(l.options, nats.Nkey(public, keys.Sign))
	return err
}

// blameCertificate finds whether a failure to connect was the client certificate's. The server tells
// that only by a TLS alert, which can be lost as the connection closes.
func (l *login) blameCertificate(err error) error {
	switch {
	case err == nil || errors.Is(err, nats.ErrAuthorization):
		return err
	case !l.wasAsked.Load() && !strings.Contains(err.Error(), "tls: certificate required"):
		return err
	case l.certificate.PrivateKey == nil:
		return errNoCertificate
	case strings.Contains(err.Error(), "remote error: tls:"):
		return fmt.Errorf("%w: %w", errCertificateRefused, err)
	case errors.Is(err, nats.ErrTLS):
		return fmt.Errorf("the server may have refused the client certificate: %w", err)
	}
	return err
}

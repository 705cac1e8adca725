package transport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nkeys"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

// selfSigned returns a certificate for a server on loopback or for a client, and its key.
func selfSigned(t *testing.T) (certificate, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testkit.Must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	testkit.Must(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	testkit.Must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}

func TestCheckPassesOrGivesTheRealCause(t *testing.T) {
	t.Parallel()
	certificate, key := selfSigned(t)
	file := filepath.Join(t.TempDir(), "tls.pem")
	testkit.Write(t, file, certificate+key)
	withTLS := func(more string) string {
		return fmt.Sprintf("tls {cert_file: %q, key_file: %[1]q, ca_file: %[1]q, timeout: 60, %s}\n", file, more)
	}
	denying := func(what string) string {
		return "no_auth_user: me\nauthorization {users: [{user: me, password: pw, permissions: {" + what + "}}]}"
	}
	user, err := nkeys.CreateUser()
	testkit.Must(t, err)
	seed, _ := user.Seed()
	public, _ := user.PublicKey()
	const documented = `["relay.>", "$JS.>", "$KV.>", "$O.>", "_INBOX.>"]`

	for name, c := range map[string]struct{ settings, creds, ca, code, want string }{
		"the documented permissions": {settings: denying("publish: " + documented + ", subscribe: " + documented)},
		"too few streams":            {settings: withLimits("max_streams: 3"), code: CodeServerAccount, want: "may have 3 streams"},
		"too few consumers":          {settings: withLimits("max_consumers: 2"), code: CodeServerAccount, want: "2 consumers"},
		"no storage":                 {settings: withLimits("max_file: 0, max_mem: 1MB"), code: CodeServerAccount, want: "no disk storage"},
		"no objects":                 {settings: denying(`publish: {deny: "$O.>"}`), code: CodeServerAccount, want: `"$O.`},
		"no consumers":               {settings: denying(`publish: {deny: "$JS.API.CONSUMER.>"}`), code: CodeServerAccount, want: "CONSUMER"},
		"no answers":                 {settings: denying(`subscribe: {deny: "_INBOX.>"}`), code: CodeServerAccount, want: `"_INBOX.`},
		"no heartbeats":              {settings: denying(`subscribe: {deny: "relay.>"}`), code: CodeServerAccount, want: `"relay.`},
		"no login":                   {settings: "authorization {token: secret}", code: CodeServerLogin, want: "Authorization"},
		"TLS first":                  {settings: withTLS("handshake_first: true"), ca: certificate},
		"TLS first, not trusted":     {settings: withTLS("handshake_first: true"), code: CodeServer, want: "certificate"},
		"no client certificate":      {settings: withTLS("verify: true"), ca: certificate, code: CodeServerLogin, want: "asks for a client certificate"},
		"a client certificate":       {settings: withTLS("verify: true"), ca: certificate, creds: certificate + key},
		"one without its key":        {settings: withTLS("verify: true"), ca: certificate, creds: certificate, code: CodeServerLogin, want: "key"},
		"one beside a user's key": {
			settings: withTLS("verify: true") + "authorization {users: [{nkey: " + public + "}]}", ca: certificate, creds: string(seed) + "\n" + certificate + key,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := runServer(t, c.settings)
			config, _ := newPair(t)
			config.Server = &link.Server{URL: "nats://" + s.Addr().String(), Creds: c.creds, CA: c.ca}
			err := Check(t.Context(), config)
			if c.code == "" && err != nil || c.code != "" && (err == nil || problem.From(err).Code != c.code || !strings.Contains(err.Error(), c.want)) {
				t.Errorf("got %v; want the code %q and %q", err, c.code, c.want)
			}
			if details, _ := s.Jsz(nil); details.Streams > 0 {
				t.Errorf("the check made %d streams", details.Streams)
			}
		})
	}
	t.Run("a websocket without TLS, and certificates to trust", func(t *testing.T) {
		s := runServer(t, `websocket {listen: "127.0.0.1:-1", no_tls: true}`)
		config, _ := newPair(t)
		config.Server = &link.Server{URL: s.WebsocketURL(), CA: certificate}
		testkit.Must(t, Check(t.Context(), config))
	})
}

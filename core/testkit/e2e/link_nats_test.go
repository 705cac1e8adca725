//go:build e2e

package e2e

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
)

// The version that .ci/install-tools pins.
const natsVersion = "2.15.3"

func TestLinkThroughANATSServer(t *testing.T) {
	alice, bob, late := newOffice(t), newOffice(t), newOffice(t)
	server := alice.startNATS()
	login := []string{"--yes", "--json", "--creds", server.creds, "--ca", server.certificate}
	for missing, flags := range map[string][]string{"--ca": {"--creds", server.creds}, "--creds": {"--ca", server.certificate}} {
		if got := alice.relay(append([]string{"link", "bob", "--nats", server.url, "--yes"}, flags...)...); got.exit != 1 || !strings.Contains(got.stderr, missing) {
			t.Errorf("without %s: %v", missing, got)
		}
	}
	var invited struct{ Invitation string }
	must(t, json.Unmarshal([]byte(alice.mustRelay(append([]string{"link", "bob", "--nats", server.url}, login...)...)), &invited))
	join := append([]string{"link", "alice", "--join", invited.Invitation}, login...)
	bob.write(".claude/settings.json", "{}\n")
	bob.mustRelay(join...)
	if got := late.relay(join...); got.exit != 1 {
		t.Errorf("the invitation worked twice: %v", got)
	}

	bob.startClaude(claudeProgram(t, newestClaude))
	alice.dm("claude-api@bob", "ping")
	var held string
	bob.until("the message to be held", func() bool {
		held = capture(bob.mustRelay("links"), `Held: message (\d+)`)
		return held != ""
	})
	bob.mustRelay("approve", held)
	if got := alice.replyFrom("claude-api@bob"); got != "pong" {
		t.Errorf("the reply was %q", got)
	}

	alice.mustRelay("unlink", "bob", "--yes")
	bob.until("the other end to go", func() bool { return strings.Contains(bob.mustRelay("links"), "No machine is linked") })
}

// natsServer has the paths of the files that a client needs.
type natsServer struct{ url, certificate, creds string }

// startNATS starts a server on loopback that requires TLS and a credentials file.
func (o *office) startNATS() natsServer {
	o.t.Helper()
	certificate, key := o.loopbackCertificate()
	accounts, creds := o.natsAccounts()
	config := o.write("../nats.conf", fmt.Sprintf("listen: \"127.0.0.1:-1\"\njetstream {store_dir: %q}\ntls {cert_file: %q, key_file: %q}\n%s",
		o.temp, certificate, key, accounts))
	var output journal
	cmd := exec.CommandContext(o.t.Context(), toolProgram(o.t, "nats-server", natsVersion), "--config", config)
	cmd.Env = o.env()
	cmd.Stderr = &output
	must(o.t, cmd.Start())
	o.t.Cleanup(func() { _ = cmd.Wait() })
	ready := regexp.MustCompile(`(?s)client connections on (\S+).*Server is ready`)
	o.until("nats-server to be ready", func() bool { return ready.MatchString(output.String()) })
	return natsServer{"tls://" + ready.FindStringSubmatch(output.String())[1], certificate, creds}
}

// loopbackCertificate saves the self-signed certificate of Go's test server, and its key.
func (o *office) loopbackCertificate() (certificate, key string) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	private, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	must(o.t, err)
	save := func(name, kind string, data []byte) string {
		return o.write("../"+name, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data})))
	}
	return save("certificate.pem", "CERTIFICATE", server.Certificate().Raw), save("key.pem", "PRIVATE KEY", private)
}

// natsAccounts returns the settings of a server with one user, and the path of that user's credentials.
func (o *office) natsAccounts() (settings, creds string) {
	newKey := func(kind nkeys.PrefixByte) (nkeys.KeyPair, string) {
		pair, err := nkeys.CreatePair(kind)
		must(o.t, err)
		public, err := pair.PublicKey()
		must(o.t, err)
		return pair, public
	}
	sign := func(claims jwt.Claims, signer nkeys.KeyPair) string {
		token, err := claims.Encode(signer)
		must(o.t, err)
		return token
	}
	operator, operatorID := newKey(nkeys.PrefixByteOperator)
	account, accountID := newKey(nkeys.PrefixByteAccount)
	_, systemID := newKey(nkeys.PrefixByteAccount)
	user, userID := newKey(nkeys.PrefixByteUser)
	withStorage := jwt.NewAccountClaims(accountID)
	withStorage.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: -1, DiskStorage: -1, Streams: -1, Consumer: -1}

	seed, err := user.Seed()
	must(o.t, err)
	file, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(userID), account), seed)
	must(o.t, err)
	settings = fmt.Sprintf("operator: %q\nsystem_account: %q\nresolver: MEMORY\nresolver_preload {%s: %q, %s: %q}\n",
		sign(jwt.NewOperatorClaims(operatorID), operator), systemID,
		accountID, sign(withStorage, operator), systemID, sign(jwt.NewAccountClaims(systemID), operator))
	return settings, o.write("../user.creds", string(file))
}

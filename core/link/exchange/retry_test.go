package exchange_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/testkit"
)

// withHeader returns the agent with one more header on its requests.
func (a *agent) withHeader(name, value string) *agent {
	other := *a
	other.client.Header = a.client.Header.Clone()
	other.client.Header.Set(name, value)
	return &other
}

// refuseLogins links a machine through a command that is always refused. It returns a function that
// waits for a number of logins, sees that no other follows, and returns the agent's socket in each.
func refuseLogins(m *machine) (awaitLogins func(count int) []string) {
	log := filepath.Join(m.host.Home(), "logins")
	testkit.Write(m, log, "")
	command := fmt.Sprintf(`echo "${SSH_AUTH_SOCK:-none}" >>%s; echo 'me@box: Permission denied (publickey).' >&2; exit 255;`, log)
	near, _, err := link.NewPair(m.folder, link.Terms{Name: "box", Accept: api.AcceptHold}, link.Terms{Name: "laptop", Accept: api.AcceptHold})
	testkit.Must(m, err)
	near.Via = &link.Via{Shell: remote.Shell{Via: command, Env: []string{"HOME=" + m.host.Home()}}}
	testkit.Must(m, link.Save(m.folder, near))
	return func(count int) (sockets []string) {
		m.Helper()
		eventually(m, fmt.Sprint(count, " logins"), func() bool {
			m.links()
			return len(strings.Fields(testkit.Read(m, log))) >= count && link.LoadMemory(m.folder, near.ID).Refusal.Error != nil
		})
		time.Sleep(200 * time.Millisecond) // any other failure of a command is tried again by now
		m.awaitLink(remote.CodeLogin)
		if sockets = strings.Fields(testkit.Read(m, log)); len(sockets) != count {
			m.Fatalf("got the logins %q, want %d", sockets, count)
		}
		return sockets
	}
}

func TestARefusedLoginIsRepeatedOnlyAfterAChange(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	awaitLogins := refuseLogins(m)
	awaitLogins(1)

	m.stop()
	m.edit("box", func(c *link.Config) { c.Accept = api.AcceptReplies })
	must[any](m.session("api").withHeader(api.HeaderRetryLink, "box"), "GET /links", "")
	awaitLogins(1)

	key := filepath.Join(m.host.Home(), "id_ed25519")
	testkit.Write(t, key, "a new key")
	testkit.Must(t, os.Mkdir(filepath.Join(m.host.Home(), ".ssh"), 0o700))
	testkit.Must(t, os.Rename(key, filepath.Join(m.host.Home(), ".ssh", "id_ed25519")))
	awaitLogins(2)

	must[any](m.owner().withHeader(api.HeaderRetryLink, "box"), "GET /links", "")
	awaitLogins(3)
}

func TestOnlyAPersonsCommandMovesTheAgent(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	awaitLogins := refuseLogins(m)
	awaitLogins(1)
	sessions, persons := t.TempDir(), t.TempDir() // which stand in for sockets

	session := m.session("api").withHeader(api.HeaderAgentSocket, sessions)
	for _, caller := range []*agent{session, session.withHeader(api.HeaderUser, "owner"), m.agent("", http.Header{api.HeaderAgentSocket: {sessions}})} {
		must[any](caller, "GET /agents", "")
	}
	awaitLogins(1)

	must[any](m.owner().withHeader(api.HeaderAgentSocket, persons), "GET /agents", "")
	awaitLogins(2)
	m.stop()
	must[any](m.owner().withHeader(api.HeaderRetryLink, "box"), "GET /links", "")
	if got := awaitLogins(3); got[1] != persons || got[2] != persons {
		t.Errorf("logged in with %q", got)
	}
}

func TestARefusedLoginToAServerWaitsForThePerson(t *testing.T) {
	t.Parallel()
	s, m := newServer(t), newMachine(t)
	invited := s.invite(m, "box", api.AcceptHold, time.Now())
	m.awaitLink("invited")
	restart := func(password string) {
		s.stop()
		s.options.Authorization = password
		s.startEmpty()
	}
	restart("s3cret")
	contains(t, m.awaitLink(transport.CodeServerLogin).Hint, "relay link box")
	if link.LoadMemory(m.folder, invited.ID).Refusal.Error == nil {
		t.Fatal("the refusal would not outlast a restart of the relay")
	}

	m.stop()
	restart("")
	m.awaitLink(transport.CodeServerLogin)
	if varz, err := s.running.Varz(nil); err != nil || varz.TotalConnections > 0 {
		t.Errorf("the login was repeated: %v", err)
	}
	must[any](m.owner().withHeader(api.HeaderRetryLink, "box"), "GET /links", "")
	m.awaitLink("invited")
}

package exchange_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

// natsServer is a person's own, on loopback and with the default limits.
type natsServer struct {
	testing.TB
	running *server.Server
	options server.Options
}

func newServer(t testing.TB) *natsServer {
	s := &natsServer{TB: t, options: server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, NoSigs: true, AuthTimeout: 60}}
	s.startEmpty()
	t.Cleanup(func() { s.stop() })
	return s
}

// startEmpty starts the server at the address that it had, with none of its data.
func (s *natsServer) startEmpty() { s.startIn(s.TempDir()) }

func (s *natsServer) startIn(dir string) {
	s.Helper()
	s.options.StoreDir = dir
	var err error
	s.running, err = server.NewServer(s.options.Clone())
	testkit.Must(s, err)
	s.running.Start()
	if !s.running.ReadyForConnections(defaultTimeout) {
		s.Fatal("the server did not start")
	}
	s.options.Port = s.running.Addr().(*net.TCPAddr).Port
}

func (s *natsServer) stop() {
	s.running.Shutdown()
	s.running.WaitForShutdown()
}

func (s *natsServer) stored() (count uint64) {
	details, err := s.running.Jsz(&server.JSzOptions{Accounts: true, Streams: true})
	testkit.Must(s, err)
	for _, account := range details.AccountDetails {
		for _, stream := range account.Streams {
			if strings.HasSuffix(stream.Name, "-mail") {
				count += stream.State.Msgs
			}
		}
	}
	return count
}

func (s *natsServer) invite(m *machine, name string, accept api.Accept, now time.Time) link.Config {
	m.Helper()
	r, err := link.Invite(m.folder, link.Terms{Name: name, Accept: accept}, link.Server{URL: s.running.ClientURL()}, now)
	testkit.Must(m, err)
	testkit.Must(m, transport.Check(m.Context(), r))
	testkit.Must(m, link.Save(m.folder, r))
	return r
}

func (m *machine) join(name, invitation string) error {
	r, err := link.Join(m.folder, link.Terms{Name: name, Accept: api.AcceptHold}, invitation)
	if err != nil {
		return err
	}
	if err := transport.TakeUp(m.Context(), r); err != nil {
		return err
	}
	return link.Save(m.folder, r)
}

// linkThrough returns a person on each of two machines that a server links.
func linkThrough(s *natsServer) (alice, bob *agent) {
	alice, bob = newMachine(s.TB).person("alice"), newMachine(s.TB).person("bob")
	invited := s.invite(alice.machine, "box", api.AcceptHold, time.Now())
	testkit.Must(s, bob.join("laptop", invited.Invitation()))
	alice.awaitAgent("bob@box", "available")
	bob.awaitAgent("alice@laptop", "available")
	return alice, bob
}

func TestInvitationWorksOnceAndExpires(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	inviter, first, second := newMachine(t), newMachine(t), newMachine(t)
	fails := func(err error, want string) {
		t.Helper()
		if err == nil || problem.From(err).Code != transport.CodeInvitation || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
	word := s.invite(inviter, "bob", api.AcceptHold, time.Now()).Invitation()
	testkit.Must(t, first.join("alice", word)) // while the inviter's relay is not running
	fails(second.join("alice", word), "used already")
	inviter.links()
	first.awaitLink("up")
	inviter.awaitLink("up")

	first.stop()
	s.stop()
	s.startEmpty()
	inviter.awaitLink("link_absent")
	fails(second.join("alice", word), "used already")

	late := newMachine(t)
	word = s.invite(late, "bob", api.AcceptHold, time.Now().Add(-link.InvitationLife-time.Minute)).Invitation()
	late.awaitLink(transport.CodeInvitation)
	fails(second.join("alice", word), "expired")

	withdrawn := newMachine(t)
	word = s.invite(withdrawn, "bob", api.AcceptHold, time.Now()).Invitation()
	withdrawn.awaitLink("invited")
	must[any](withdrawn.owner(), "POST /links/unlink?name=bob", "")
	fails(second.join("alice", word), "withdrawn")
}

func TestMachinesThatAreNeverOnTogether(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	alice, bob := linkThrough(s)
	bob.stop()
	sent := alice.send("bob@box", "a secret text")
	alice.sendFile("bob@box", "secret-name.txt", []byte("a secret file"))
	eventually(t, "both to be on the server", func() bool { return s.stored() == 2 })
	alice.stop()

	testkit.Must(t, filepath.WalkDir(s.options.StoreDir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		for _, private := range []string{"secret", "alice", "laptop", "available"} {
			if bytes.Contains(data, []byte(private)) {
				t.Errorf("the server has %q in %s", private, path)
			}
		}
		return nil
	}))

	bob.awaitInbox(2)
	must[any](bob, "POST /inbox/read", "[1]")
	alice.links()
	alice.awaitState(sent.ID, api.Read)
}

func TestServerThatLosesItsDataLosesNoMessage(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	alice, bob := linkThrough(s)
	bob.stop()
	alice.send("bob@box", "one")
	alice.send("bob@box", "two")
	eventually(t, "both to be on the server", func() bool { return s.stored() == 2 })
	s.stop()
	contains(t, alice.awaitLink(transport.CodeServer).Hint, "server runs")
	alice.send("bob@box", "three")
	s.startEmpty()
	if got := textsOf(bob.awaitInbox(3)); !slices.Equal(got, []string{"one", "two", "three"}) {
		t.Errorf("got %q", got)
	}
}

func TestServerThatDropsOneMessageReordersNone(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	alice, bob := linkThrough(s)
	bob.stop()
	want := []string{"one", "two", "three"}
	for _, text := range want {
		alice.send("bob@box", text)
	}
	eventually(t, "all to be on the server", func() bool { return s.stored() == 3 })
	alice.stop()
	r, err := link.Load(alice.folder, "box")
	testkit.Must(t, err)
	stream, err := s.client().Stream(t.Context(), "relay-"+r.ID+"-mail")
	testkit.Must(t, err)
	testkit.Must(t, stream.DeleteMsg(t.Context(), stream.CachedInfo().State.FirstSeq+1))

	bob.awaitInbox(1)
	alice.links()
	if got := textsOf(bob.awaitInbox(3)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCloneDoesNotTakeTheLinkOnAServer(t *testing.T) {
	t.Parallel()
	alice, bob := linkThrough(newServer(t))
	bob.clone("laptop").awaitLink("link_copied")
	alice.send("bob@box", "for the original")
	bob.awaitInbox(1)
}

func TestLargestTextAndFileThroughAServer(t *testing.T) {
	t.Parallel()
	alice, bob := linkThrough(newServer(t))
	exchangeLargest(t, alice, "bob@box", bob)
}

func TestFileThatTheServerHasNoRoomForBlocksNoOtherMessage(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.stop()
	s.options.JetStreamMaxStore = 1 << 20
	s.options.JetStreamMaxMemory = 1 << 20
	s.startEmpty()
	alice, bob := linkThrough(s)
	large := alice.sendFile("bob@box", "large.bin", make([]byte, 3<<20))
	alice.send("bob@box", "next")
	if got := textsOf(bob.awaitInbox(1)); !slices.Equal(got, []string{"next"}) {
		t.Errorf("got %q", got)
	}
	_, err := progress(alice, large.ID)
	refused(t, err, "room that the server has")
}

func TestUnlinkReachesAMachineThatIsOff(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	alice, bob := linkThrough(s)
	bob.stop()
	if !must[api.Unlinked](alice, "POST /links/unlink?name=box", "").Told {
		t.Error("the other end will not be told")
	}
	eventually(t, "the other end to unlink", func() bool { return len(bob.links().Links) == 0 })
	if details, _ := s.running.Jsz(nil); details.Streams > 0 {
		t.Errorf("%d streams are left", details.Streams)
	}
}

// The far end runs in a synctest bubble, whose clock the test sets, against a real server and relay.
func TestClocksADayApart(t *testing.T) {
	t.Parallel()
	for _, ahead := range []time.Duration{25 * time.Hour, -25 * time.Hour} {
		s := newServer(t)
		m := newMachine(t)
		session := m.session("api")
		invited := s.invite(m, "box", api.AcceptAll, time.Now())
		far := newFarSide(m, invited)
		farNow := time.Now().Add(ahead)
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(farNow))
			testkit.Must(t, transport.TakeUp(t.Context(), far))
		})
		f := openFarSide(m, far)
		to := f.identity("opencode-api")
		m.awaitAgent("mallory@box", "idle")
		f.conn.Close()

		session.send("mallory@box", "to the other clock")
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(farNow))
			c, err := transport.Open(t.Context(), far, nil)
			testkit.Must(t, err)
			defer c.Close()
			for i, age := range []time.Duration{0, 3 * time.Hour} {
				message := transport.Message{Ref: fmt.Sprintf("%012x", i), From: mallory, FromKind: "claude", To: to, Text: "hello", Age: age}
				testkit.Must(t, c.Enqueue(message, nil))
			}
			_ = c.Messages(func(message transport.Message) error {
				if message.Age.Abs() > 10*time.Minute {
					t.Errorf("with a clock %v ahead, a new message is %v old", ahead, message.Age)
				}
				return fs.ErrClosed
			})
		})
		session.awaitInbox(2)
		if fresh := session.next(); strings.Contains(fresh, " ago") {
			t.Errorf("with a clock %v ahead, a new message reads:\n%s", ahead, fresh)
		}
		contains(t, session.next(), "written 3h")
	}
}

func TestAMalformedAddressKeepsItsPasswordOutOfTheError(t *testing.T) {
	t.Parallel()
	for _, password := range []string{"s3cret/x", "s3cret x", "s3cret%zz", "s3cret#x", "s3cret,x"} {
		err := transport.Check(t.Context(), link.Config{Server: &link.Server{URL: "nats://me:" + password + "@127.0.0.1:0"}})
		if err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("with %q: %v", password, err)
		}
	}
}

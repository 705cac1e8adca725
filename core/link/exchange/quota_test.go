package exchange_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/testkit"
)

// newLimitedServer has one account, which every client gets.
func newLimitedServer(t testing.TB, limits string) *natsServer {
	path := filepath.Join(t.TempDir(), "nats.conf")
	testkit.Write(t, path, "no_auth_user: me\naccounts {ours {jetstream {"+limits+"}, users: [{user: me, password: pw}]}}")
	s := newServer(t)
	s.stop()
	options, err := server.ProcessConfigFile(path)
	testkit.Must(t, err)
	s.options.Accounts, s.options.Users, s.options.NoAuthUser = options.Accounts, options.Users, options.NoAuthUser
	s.startEmpty()
	return s
}

// fillQuota takes all of the account's storage but for about some bytes, and returns a function that gives it back.
func (s *natsServer) fillQuota(spare int) (free func()) {
	js := s.client()
	other, err := js.CreateStream(s.Context(), jetstream.StreamConfig{Name: "other"})
	testkit.Must(s, err)
	spared, err := js.Publish(s.Context(), "other", make([]byte, spare))
	testkit.Must(s, err)
	for size := 512 << 10; size > 0; {
		if _, err := js.Publish(s.Context(), "other", make([]byte, size)); transport.IsOverQuota(err) {
			size /= 2
		} else {
			testkit.Must(s, err)
		}
	}
	testkit.Must(s, other.DeleteMsg(s.Context(), spared.Sequence))
	return func() { testkit.Must(s, js.DeleteStream(s.Context(), "other")) }
}

// stream returns one of the streams of alice's link, by what comes before and after the id in its name.
func (s *natsServer) stream(alice *agent, prefix, part string) jetstream.Stream {
	config, err := link.Load(alice.folder, "box")
	testkit.Must(s, err)
	stream, err := s.client().Stream(s.Context(), prefix+"relay-"+config.ID+"-"+part)
	testkit.Must(s, err)
	return stream
}

// letters counts the messages for the far end in a link's queue, without the state reports that come and go there.
func (s *natsServer) letters(mail jetstream.Stream) int {
	info, err := mail.Info(s.Context(), jetstream.WithSubjectFilter("relay.*.mail.far.letter.*"))
	testkit.Must(s, err)
	return len(info.State.Subjects)
}

func TestABacklogOverTheQuotaCrossesAndTheOtherDirectionDoesNotWait(t *testing.T) {
	t.Parallel()
	s := newLimitedServer(t, "max_file: 8MB")
	alice, bob := linkThrough(s)
	wire := s.wireUp(alice, bob)
	r := newTraffic(t, alice, bob)
	wire.Slow(200_000) // at which the backlog would take longer than the test may wait
	for range 20 {
		r.sendFile(r.alice, 1<<20)
	}
	r.sendFile(r.bob, 1000)
	alice.awaitInbox(1)
	if now, queued := r.alice.look(), s.letters(s.stream(alice, "", "mail")); now.Waiting == 0 || queued > 4 {
		t.Errorf("%d are on the server, and the link is %+v", queued, now)
	}
	wire.Slow(0)
	r.settle()
	r.checkArrived()
}

func TestMessagesWaitOutAQuotaThatIsFullForAMoment(t *testing.T) {
	t.Parallel()
	s := newLimitedServer(t, "max_file: 4MB")
	alice, bob := linkThrough(s)
	wire := s.wireUp(alice, bob)
	r := newTraffic(t, alice, bob)
	freeRoom := s.fillQuota(1)

	before := wire.Carried()
	r.sendFile(r.bob, 1<<20)
	text := strings.Repeat("x", 10_000)
	alice.send("bob@box", text)
	r.alice.sent = append(r.alice.sent, describe(text, nil))
	for _, end := range []*direction{r.alice, r.bob} {
		eventually(t, "the link to name the cause", func() bool {
			now := end.look()
			return now.State == api.LinkDown && strings.Contains(now.Hint, "wait until there is room")
		})
	}
	time.Sleep(2 * transport.RoomRetry)
	if carried := wire.Carried() - before; carried > 200_000 {
		t.Errorf("%d bytes were sent with no room for them", carried)
	}
	freeRoom()
	r.settle()
	r.checkArrived()
}

func TestALinkIsDownWhileOnlyALaterMessageFindsRoom(t *testing.T) {
	t.Parallel()
	s := newLimitedServer(t, "max_file: 4MB")
	alice, bob := linkThrough(s)
	freeRoom := s.fillQuota(15_000)
	want := []string{strings.Repeat("x", 30_000), "short"}
	for _, text := range want {
		alice.send("bob@box", text)
	}
	alice.stop() // the next connection offers both at once
	eventually(t, "the link to name the cause", func() bool { return strings.Contains(alice.links().Links[0].Hint, "wait until there is room") })
	freeRoom()
	if got := textsOf(bob.awaitInbox(2)); !slices.Equal(got, want) {
		t.Errorf("got %.10q", got)
	}
}

func TestCancelledFilesBlockNothingAndLeaveNothingOnTheServer(t *testing.T) {
	t.Parallel()
	s := newLimitedServer(t, "max_file: 8MB")
	alice, bob := linkThrough(s)
	mail, files := s.stream(alice, "", "mail"), s.stream(alice, "OBJ_", "far")
	bob.stop()
	queued := alice.sendFile("bob@box", "fills-the-window.bin", make([]byte, 2<<20))
	eventually(t, "the file to be on the server", func() bool { return s.letters(mail) == 1 })
	alice.cancel(alice.sendFile("bob@box", "waits.bin", make([]byte, 1<<20)).ID)
	alice.cancel(queued.ID)
	last := alice.sendFile("bob@box", "last.bin", make([]byte, 1<<20))
	eventually(t, "the last file to take its place in the window", func() bool { return s.letters(mail) >= 2 })

	alice.stop()
	_, err := s.client().Publish(t.Context(), "$O."+strings.TrimPrefix(files.CachedInfo().Config.Name, "OBJ_")+".C.cut", []byte("of an upload that was cut"))
	testkit.Must(t, err)
	alice.awaitLink("link_absent")
	bob.links()
	alice.awaitState(last.ID, api.Unread)
	alice.awaitState(queued.ID, api.Cancelled)
	eventually(t, "the server to hold no file", func() bool {
		info, err := files.Info(t.Context())
		return err == nil && info.State.Msgs == 0
	})
}

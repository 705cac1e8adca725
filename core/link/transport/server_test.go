package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/testkit"
)

// testTimeout is for what should happen within seconds, on a busy machine.
const testTimeout = 90 * time.Second

// runServer starts a server on loopback, with JetStream and some lines of configuration.
func runServer(t *testing.T, settings string) *server.Server {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "nats.conf")
	testkit.Write(t, path, fmt.Sprintf("listen: \"127.0.0.1:-1\"\njetstream {}\n%s\n", settings))
	options, err := server.ProcessConfigFile(path)
	testkit.Must(t, err)
	options.StoreDir = dir
	options.NoSigs, options.AuthTimeout = true, testTimeout.Seconds()
	s, err := server.NewServer(options)
	testkit.Must(t, err)
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	if !s.ReadyForConnections(testTimeout) {
		t.Fatal("the server did not start")
	}
	return s
}

// withLimits is the configuration of an account that every client gets.
func withLimits(limits string) string {
	return "no_auth_user: me\naccounts {ours {jetstream {" + limits + "}, users: [{user: me, password: pw}]}}"
}

func openAt(t *testing.T, config link.Config, url string) *Conn {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	t.Cleanup(cancel)
	config.Server = &link.Server{URL: url}
	conn, err := Open(ctx, config, nil)
	testkit.Must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func openPair(t *testing.T, s *server.Server) (near, far *Conn) {
	t.Helper()
	nearConfig, farConfig := newPair(t)
	return openAt(t, nearConfig, s.ClientURL()), openAt(t, farConfig, s.ClientURL())
}

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return content
}

func refOf(n int) string { return fmt.Sprintf("%012x", n) }

func sendFile(c *Conn, n int, content []byte) error {
	file := func(int) ([]byte, error) { return bytes.Clone(content), nil }
	if err := c.EnqueueIfRoom(Message{Ref: refOf(n), Files: []string{"file"}}, c.LoadOf(0, int64(len(content))), file); err != nil {
		return err
	}
	_, err := c.Confirm()
	return err
}

// receiveFile leaves the message on the server.
func receiveFile(c *Conn, want []byte) error {
	err := c.Messages(func(message Message) error {
		got, err := c.File(message, 0)
		if err != nil {
			return err
		}
		if !bytes.Equal(got, want) {
			return errors.New("the file differs from what was sent")
		}
		return errDone
	})
	if errors.Is(err, errDone) {
		return nil
	}
	return err
}

func TestACutWhileAFileIsFetchedEndsTheFetchAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := runServer(t, "")
	wire := testkit.NewWire(t, s.Addr())
	nearConfig, farConfig := newPair(t)
	content := noise(3 << 20)
	testkit.Must(t, sendFile(openAt(t, nearConfig, s.ClientURL()), 1, content))
	far := openAt(t, farConfig, "nats://"+wire.Address)
	wire.CutAfter(1 << 20)
	if err := receiveFile(far, content); err == nil || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, ErrMissing) {
		t.Fatalf("the cut gave %v", err)
	}
	testkit.Must(t, receiveFile(openAt(t, farConfig, "nats://"+wire.Address), content))
}

// A server cuts off a client for which too much waits, or waits too long. The first limit needs no clock.
func TestAFileReachesASlowClientWithoutPilingUp(t *testing.T) {
	t.Parallel()
	s := runServer(t, "max_payload: 512KB\nmax_pending: 512KB")
	wire := testkit.NewWire(t, s.Addr())
	wire.Slow(8 << 20)
	nearConfig, farConfig := newPair(t)
	content := noise(8 << 20)
	testkit.Must(t, sendFile(openAt(t, nearConfig, s.ClientURL()), 1, content))
	testkit.Must(t, receiveFile(openAt(t, farConfig, "nats://"+wire.Address), content))
	if slow := s.NumSlowConsumers(); slow > 0 {
		t.Errorf("%d slow consumers", slow)
	}
}

// The first release with links stored and fetched its objects with the library.
func TestPartsAreObjectsOfTheLibrarysStore(t *testing.T) {
	t.Parallel()
	near, far := openPair(t, runServer(t, ""))
	objects, err := near.js.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: near.name("far"), TTL: retention})
	testkit.Must(t, err)
	content, name := noise(600_000), partName(link.Far, refOf(1), "0")
	testkit.Must(t, sendFile(near, 1, content))
	sealed, err := objects.GetBytes(t.Context(), name)
	testkit.Must(t, err)
	_, err = objects.PutBytes(t.Context(), name, sealed)
	testkit.Must(t, err)
	testkit.Must(t, receiveFile(far, content))

	testkit.Must(t, far.dropParts(link.Far, Message{Ref: refOf(1), Files: []string{"file"}}))
	if left, err := far.info(far.files(link.Far)); err != nil || left.State.Msgs > 0 {
		t.Errorf("left on the server: %+v, %v", left, err)
	}
}

func TestALostConsumerOrDeliveryIsNoticed(t *testing.T) {
	t.Parallel()
	const consumer, count = "far-letters", 17 // one more than is fetched ahead
	for name, lose := range map[string]func(t *testing.T, mail jetstream.Stream){
		"the consumer, between two pulls": func(t *testing.T, mail jetstream.Stream) {
			testkit.Must(t, mail.DeleteConsumer(t.Context(), consumer))
		},
		"the last delivery": func(t *testing.T, mail jetstream.Stream) {
			thief, err := mail.Consumer(t.Context(), consumer)
			testkit.Must(t, err)
			_, err = thief.Next(jetstream.FetchMaxWait(testTimeout))
			testkit.Must(t, err)
			config := thief.CachedInfo().Config
			config.AckWait = 100 * time.Millisecond
			_, err = mail.UpdateConsumer(t.Context(), config)
			testkit.Must(t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			near, far := openPair(t, runServer(t, ""))
			for n := range count {
				testkit.Must(t, near.Enqueue(Message{Ref: refOf(n)}, nil))
			}
			_, err := near.Confirm()
			testkit.Must(t, err)
			err = far.Messages(func(message Message) error {
				if message.Ref == refOf(0) {
					lose(t, near.mail())
				}
				return nil
			})
			if !errors.Is(err, errConsumerLost) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAnAccountThatRequiresSizes(t *testing.T) {
	t.Parallel()
	for name, limits := range map[string]string{
		"small":                     "max_file: 20MB",
		"with a limit on each":      "max_file: 5GB, disk_max_stream_bytes: 4MB",
		"with only the server's":    "max_file: -1",
		"with just enough of each ": "max_file: 100MB, max_streams: 4, max_consumers: 6, max_ack_pending: 100, max_mem: 0",
	} {
		t.Run(name, func(t *testing.T) {
			near, far := openPair(t, runServer(t, withLimits("max_bytes_required: true, "+limits)))
			testkit.Must(t, Check(t.Context(), near.config))
			content := noise(1 << 20)
			testkit.Must(t, sendFile(near, 1, content))
			testkit.Must(t, receiveFile(far, content))
		})
	}
}

func TestStreamsThatTheirOperatorHasEdited(t *testing.T) {
	t.Parallel()
	s := runServer(t, "")
	near, far := openPair(t, s)
	for _, stream := range near.streams {
		config := stream.CachedInfo().Config
		config.Description, config.MaxAge, config.MaxBytes, config.MaxMsgSize, config.AllowDirect = "edited", time.Hour, 2<<20, 20_000, false
		_, err := near.js.UpdateStream(t.Context(), config)
		testkit.Must(t, err)
	}
	near, far = openAt(t, near.config, s.ClientURL()), openAt(t, far.config, s.ClientURL())
	content := noise(1 << 20)
	testkit.Must(t, sendFile(near, 1, content))
	testkit.Must(t, receiveFile(far, content))
	testkit.Must(t, near.Enqueue(Message{Ref: refOf(2), Text: strings.Repeat("<", 10_000)}, nil))
	if _, err := near.Confirm(); err != nil {
		t.Errorf("a text over the stream's limit on a message: %v", err)
	}
	if err := sendFile(near, 3, content); !IsOverQuota(err) {
		t.Errorf("a file that fits once the first has gone: %v", err)
	}
	if err := sendFile(near, 4, noise(3<<20)); !errors.Is(err, ErrNeverFits) {
		t.Errorf("a file over the stream's size: %v", err)
	}
	if kept := near.mail().CachedInfo().Config; kept.Description != "edited" {
		t.Errorf("the edit was undone: %+v", kept)
	}
}

func TestTheWindowIsCountedInBytesAndLeavesRoomForTheOtherDirection(t *testing.T) {
	t.Parallel()
	near, _ := openPair(t, runServer(t, withLimits("max_file: 1GB"))) // as the hub has
	file, text := near.LoadOf(0, 25_000_000), near.LoadOf(100, 0)
	var onServer Load
	for near.Admits(onServer, file) {
		onServer = onServer.Plus(1, file)
	}
	if onServer.Messages != 5 || !near.Admits(onServer, text) || !near.Admits(text, near.LoadOf(0, 250_000_000)) {
		t.Errorf("the window took %+v", onServer)
	}
}

func TestAServerThatAnotherAccountFillsRefusesOnlyWhatCouldNeverFit(t *testing.T) {
	t.Parallel()
	s := runServer(t, `jetstream {max_file: 4MB, max_mem: 1MB}
		no_auth_user: me
		accounts {
			ours {jetstream: enabled, users: [{user: me, password: pw}]}
			theirs {jetstream: enabled, users: [{user: them, password: pw}]}
		}`)
	near, far := openPair(t, s)
	them, err := nats.Connect(s.ClientURL(), nats.UserInfo("them", "pw"), nats.Timeout(testTimeout))
	testkit.Must(t, err)
	defer them.Close()
	js, err := jetstream.New(them, jetstream.WithDefaultTimeout(testTimeout))
	testkit.Must(t, err)
	_, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "other"})
	testkit.Must(t, err)
	for range 6 {
		_, err := js.Publish(t.Context(), "other", make([]byte, 512<<10))
		testkit.Must(t, err)
	}

	if err := sendFile(near, 1, noise(5<<20)); !errors.Is(err, ErrNeverFits) {
		t.Errorf("a file over the server's limit: %v", err)
	}
	content := noise(2 << 20)
	if err := sendFile(near, 2, content); !IsOverQuota(err) {
		t.Fatalf("a file that fits once the other account has made room: %v", err)
	}
	testkit.Must(t, js.DeleteStream(t.Context(), "other"))
	near.refusedUpload.at = time.Now().Add(-uploadRetry)
	testkit.Must(t, sendFile(near, 2, content))
	testkit.Must(t, receiveFile(far, content))
}

func TestANodeThatTakesConnectionsAndSaysNothingIsPassedOver(t *testing.T) {
	t.Parallel()
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer mute.Close()
	go func() {
		for conn, err := mute.Accept(); err == nil; conn, err = mute.Accept() {
			conn.Close() // which spares the test the wait for IdleTimeout
		}
	}()
	config, _ := newPair(t)
	config.Server = &link.Server{URL: "nats://" + mute.Addr().String()}
	knownServers.Store(config.Server.URL, serverFacts{nodes: []string{runServer(t, "").Addr().String()}})
	defer knownServers.Delete(config.Server.URL)
	if Check(t.Context(), config) == nil {
		t.Error("the first attempt did not go to the node that the URL names")
	}
	testkit.Must(t, Check(t.Context(), config))
}

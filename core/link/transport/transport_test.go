package transport

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

var terms = link.Terms{Name: "box", Accept: api.AcceptHold}

func newPair(t *testing.T) (near, far link.Config) {
	near, far, err := link.NewPair(host.Folder(t.TempDir()), terms, terms)
	testkit.Must(t, err)
	return near, far
}

// startServer runs a NATS server that listens nowhere, and returns a function that connects an end to it.
func startServer(t *testing.T) func(link.Config) *Conn {
	nats, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, JetStream: true, StoreDir: t.TempDir()})
	testkit.Must(t, err)
	nats.Start()
	t.Cleanup(nats.Shutdown)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return func(config link.Config) *Conn {
		pipe, err := nats.InProcessConn()
		testkit.Must(t, err)
		config.Server = nil // so that Open uses the pipe
		conn, err := Open(ctx, config, pipe)
		testkit.Must(t, err)
		t.Cleanup(conn.Close)
		return conn
	}
}

func TestASealOpensOnlyAtTheOtherEndAndForItsPurpose(t *testing.T) {
	sealerOf := func(config link.Config) sealer {
		keys, err := nkeys.FromCurveSeed([]byte(config.Key))
		testkit.Must(t, err)
		return sealer{keys, config.PeerKey}
	}
	near, far := newPair(t)
	stranger, _ := newPair(t)
	stranger.PeerKey = near.PublicKey()
	const text = "a text\x00with a NUL"
	sealed, err := sealerOf(near).seal("to.far", []byte(text))
	testkit.Must(t, err)
	if opened, err := sealerOf(far).open("to.far", sealed); err != nil || string(opened) != text || bytes.Contains(sealed, []byte("a text")) {
		t.Errorf("sealed as %q, and opened as %q: %v", sealed, opened, err)
	}

	altered := bytes.Clone(sealed)
	altered[len(altered)-1] ^= 1
	for name, c := range map[string]struct {
		reader  link.Config
		purpose string
		sealed  []byte
	}{
		"with another key":      {stranger, "to.far", sealed},
		"sent back":             {near, "to.near", sealed},
		"under a shorter name":  {far, "far", sealed},
		"with one bit altered":  {far, "to.far", altered},
		"with its end left off": {far, "to.far", sealed[:len(sealed)-1]},
	} {
		if _, err := sealerOf(c.reader).open(c.purpose, c.sealed); !errors.Is(err, errNotGenuine) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnInvitationWorksOnceAndOnlyInTime(t *testing.T) {
	connect := startServer(t)
	invite := func(at time.Time) link.Config {
		near, err := link.Invite(host.Folder(t.TempDir()), terms, link.Server{URL: "unused"}, at)
		testkit.Must(t, err)
		return near
	}
	join := func(near link.Config) link.Config {
		far, err := link.Join(host.Folder(t.TempDir()), terms, near.Invitation())
		testkit.Must(t, err)
		return far
	}
	wantRefusal := func(err error, cause string) {
		t.Helper()
		if err == nil || problem.From(err).Code != CodeInvitation || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v; want %q", err, cause)
		}
	}

	near := invite(time.Now())
	first, second := join(near), join(near)
	testkit.Must(t, connect(first).RequestJoin())
	wantRefusal(connect(second).RequestJoin(), "used already")
	var err error
	if near.PeerKey, err = connect(near).AwaitJoin(); err != nil || near.PeerKey != first.PublicKey() {
		t.Fatalf("the near end took the key %q: %v", near.PeerKey, err)
	}
	testkit.Must(t, connect(near).CloseInvitation(t.Context()))
	testkit.Must(t, connect(first).RequestJoin())
	wantRefusal(connect(second).RequestJoin(), "used already")

	expired := invite(time.Now().Add(-link.InvitationLife - time.Minute))
	_, err = connect(expired).AwaitJoin()
	wantRefusal(err, "expired")
	wantRefusal(connect(join(expired)).RequestJoin(), "expired")
}

func TestTextsArriveWholeUpToTheLimit(t *testing.T) {
	connect := startServer(t)
	nearConfig, farConfig := newPair(t)
	near, far := connect(nearConfig), connect(farConfig)
	// JSON spells this character in six bytes, which is the worst case for a text that goes inline.
	texts := map[string]string{
		"00000000000a": strings.Repeat("<", maxInline),
		"00000000000b": strings.Repeat("<", maxInline+1),
		"00000000000c": strings.Repeat("<", api.MaxText),
		"00000000000d": strings.Repeat("<", api.MaxText+1),
	}
	for ref, text := range texts {
		testkit.Must(t, near.Enqueue(Message{Ref: ref, Text: text}, nil))
	}
	err := far.Messages(func(message Message) error {
		sent := texts[message.Ref]
		got, err := far.Text(message)
		if len(sent) > api.MaxText && !errors.Is(err, ErrTooLarge) || len(sent) <= api.MaxText && (err != nil || got != sent) {
			t.Errorf("of %d bytes, %d arrived: %v", len(sent), len(got), err)
		}
		if _, err := far.File(message, 0); !errors.Is(err, ErrMissing) {
			t.Errorf("a file that was never sent: %v", err)
		}
		if delete(texts, message.Ref); len(texts) == 0 {
			return errDone
		}
		return nil
	})
	if !errors.Is(err, errDone) {
		t.Errorf("%d messages did not arrive: %v", len(texts), err)
	}
}

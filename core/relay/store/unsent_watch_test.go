package store

import (
	"fmt"
	"slices"
	"testing"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAWatchFollowsWhatIsUnsent(t *testing.T) {
	s, err := Open(host.Folder(t.TempDir()))
	testkit.Must(t, err)
	defer s.Close()
	send := func(from, to string) DeliveryKey {
		m := Message{From: Identity{ID: from}, To: []Recipient{{Identity: Identity{ID: to}, Ref: fmt.Sprint(from, to)}}}
		testkit.Must(t, s.Add(&m))
		return DeliveryKey{to, m.ID}
	}
	first := send("alice", "box:bob")
	w := s.WatchUnsent("box")
	defer w.Close()
	want := func(joined, left []DeliveryKey, senders ...string) {
		t.Helper()
		gotJoined, gotLeft, err := w.Changes()
		testkit.Must(t, err)
		gotSenders, err := w.Senders()
		if err != nil || !slices.Equal(gotJoined, joined) || !slices.Equal(gotLeft, left) || !slices.Equal(gotSenders, senders) {
			t.Errorf("%v joined and %v left, and %v are sending: %v", gotJoined, gotLeft, gotSenders, err)
		}
	}
	want([]DeliveryKey{first}, nil, "alice")

	second := send("carol", "box:bob")
	send("dave", "box2:bob")
	send("dave", "local")
	want([]DeliveryKey{second}, nil, "alice", "carol")
	testkit.Must(t, s.MarkHanded(first.To, first.ID))
	want(nil, []DeliveryKey{first}, "carol")

	for id := range uint64(maxPending) { // so that the events after them are dropped
		s.Events.Publish(Advanced, "box:other", id+1)
	}
	third := send("alice", "box:bob")
	testkit.Must(t, s.MarkHanded(second.To, second.ID))
	want([]DeliveryKey{third}, []DeliveryKey{second}, "alice")
}

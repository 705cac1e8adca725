package store

import (
	"encoding/json"
	"testing"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

// heldByAnEarlierRelease is an entry of the bucket "held", as it was written.
const heldByAnEarlierRelease = `{"id":1,"from":{"id":"box:aaaaaaaaaaaa","name":"worker@box"},"to":[{"id":"lead","name":"claude-api"}],` +
	`"text":"run this","sent":"2026-12-01T10:00:00Z","files":[{"id":"f000000000001","name":"notes.txt","size":5}],"ask":true,` +
	`"origin":{"link":"box","ref":"bbbbbbbbbbbb","written":"2026-12-01T09:00:00Z","held":1}}`

func TestWhatAnEarlierReleaseHeldIsStillHeld(t *testing.T) {
	s, err := Open(host.Folder(t.TempDir()))
	testkit.Must(t, err)
	defer s.Close()
	testkit.Must(t, s.Update(func(tx *bolt.Tx) error {
		id, _ := messages.in(tx).NextSequence()
		return heldApart.put(tx, idKey(id), json.RawMessage(heldByAnEarlierRelease))
	}))
	if list, err := s.HeldMessages(); len(list) != 1 || list[0].Link != "box" || err != nil {
		t.Errorf("before the migration, a status sees %+v, %v", list, err)
	}
	for range 2 { // as at each start of the relay
		testkit.Must(t, s.IndexDeliveries())
	}

	held, err := s.HeldMessage(1)
	testkit.Must(t, err)
	if held.Text != "run this" || held.Link != "box" || held.To != "claude-api" || len(held.Files) != 1 || held.MayAlways {
		t.Errorf("it is held as %+v", held)
	}
	if arrival, err := s.Incoming("box", "bbbbbbbbbbbb"); arrival.Message != 1 || err != nil {
		t.Errorf("its arrival is %+v, %v", arrival, err)
	}
	if first, err := s.FirstQueued("lead"); first != 0 || err != nil {
		t.Fatalf("message %d is queued, %v", first, err)
	}

	holds, err := s.Holds()
	testkit.Must(t, err)
	testkit.Must(t, s.Release(holds, func(string) bool { return false }))
	unread, err := s.Unread("lead", 0)
	if err != nil || len(unread) != 1 {
		t.Fatalf("once approved, the session has %+v, %v", unread, err)
	}
	if m, err := s.ByRef(unread[0].To[0].Ref); m.Text != "run this" || err != nil {
		t.Errorf("its ref leads to %+v, %v", m, err)
	}
}

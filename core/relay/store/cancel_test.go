package store

import (
	"testing"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func emptyStore(t *testing.T) *Store {
	s, err := Open(host.Folder(t.TempDir()))
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, s.Close()) })
	return s
}

func between(from, to string) Message {
	return Message{From: Identity{ID: from}, To: []Recipient{{Identity{ID: to}, NewID()}}}
}

func TestACancelHoldsWhileARolePassesToItsNextHolder(t *testing.T) {
	s, heir := emptyStore(t), Identity{ID: "heir"}
	unseen, seen := between("person", "first"), between("person", "first")
	testkit.Must(t, s.Add(&unseen, &seen))
	testkit.Must(t, errorOf(s.NoteShown([]string{"first"}, seen)))

	// The cancel comes after PassOnKept has listed the message, and before it writes.
	testkit.Must(t, errorOf(s.Cancel(unseen.ID, nil)))
	testkit.Must(t, s.update(func(tx *bolt.Tx) error { return s.readdress(tx, unseen.ID, "first", heir) }))
	testkit.Must(t, s.PassOnKept("first", heir, true))
	if got, err := s.Unread(heir.ID, 0); len(got) != 1 || got[0].ID != seen.ID || err != nil {
		t.Errorf("the heir has %+v, %v", got, err)
	}
	testkit.Must(t, errorOf(s.Cancel(seen.ID, nil)))
	if got, err := s.Delivery(heir.ID, seen.ID); got.There.State == api.Cancelled || err != nil {
		t.Errorf("what the first holder saw is %+v, %v", got, err)
	}
}

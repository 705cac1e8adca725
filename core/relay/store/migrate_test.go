package store

import (
	"errors"
	"maps"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

// Each testdata/stored-by-COMMIT.json is a store of version 1 that was written by that commit's code,
// so those files never change. In each, alice asks bob (1), who reads it and answers (2). She then
// sends him a file (3), and posts (4). The commits that had links also hold a message from another
// machine (5), and have one that waits to cross the link.
var writers = map[string]struct{ hasLink bool }{"7ef03fe": {}, "27f47e2": {}, "97cab45": {true}, "6217285": {true}}

func storedBy(t *testing.T, commit string) contents { return readContents(t, "stored-by-"+commit) }

func TestWhatEachReleaseStoredOpensWhole(t *testing.T) {
	for commit, writer := range writers {
		t.Run(commit, func(t *testing.T) {
			before := storedBy(t, commit)
			s := opened(t, before)
			after := dump(t, s)
			if version := after["meta"]["version"]; version != "2" {
				t.Errorf("the version is %q", version)
			}
			for name, entries := range before {
				changes := name == sequences || name == "meta" || name == "agents" || name == "held" || name == "arrivals"
				for key, value := range entries {
					if now, kept := after[name][key]; !changes && (!kept || now != value) {
						t.Errorf("%s, %q: %q became %q", name, key, value, now)
					}
				}
			}

			people, err := s.Agents()
			if len(people) != 2 || people[0].Seen.IsZero() || people[1].Seen.IsZero() || err != nil {
				t.Errorf("the agents are %+v, %v", people, err)
			}
			question, err := s.Message(1)
			testkit.Must(t, err)
			bob := question.To[0].ID
			if delivery, err := s.Delivery(bob, 1); delivery.Reply != 2 || delivery.Unread || err != nil {
				t.Errorf("the question is %+v, %v", delivery, err)
			}
			if delivery, err := s.Delivery(bob, 3); !delivery.Unread || err != nil {
				t.Errorf("the unread message is %+v, %v", delivery, err)
			}
			next := Message{From: question.From, To: question.To}
			testkit.Must(t, s.Add(&next))
			if _, taken := after["messages"][string(idKey(next.ID))]; taken {
				t.Errorf("id %d is used again", next.ID)
			}
			if writer.hasLink {
				checkLinkedMessages(t, s)
			}
			testkit.Must(t, errors.Join(s.Tidy(), s.Verify()))
		})
	}
}

func checkLinkedMessages(t *testing.T, s *Store) {
	const session, heldID = "cccccccccccc", 5
	if unsent, err := s.Unsent("box"); len(unsent) != 1 || err != nil {
		t.Errorf("%v wait to cross, %v", unsent, err)
	}
	held, err := s.HeldMessage(heldID)
	testkit.Must(t, err)
	if held.Text != "run this" || held.Link != "box" || held.To != "claude-api" || len(held.Files) != 1 || held.MayAlways {
		t.Errorf("it is held as %+v", held)
	}
	if incoming, err := s.Incoming("box", "bbbbbbbbbbbb"); incoming != (Incoming{Message: heldID}) || err != nil {
		t.Errorf("it came in as %+v, %v", incoming, err)
	}
	if first, err := s.FirstQueued(session); first != 0 || err != nil {
		t.Fatalf("message %d is queued, %v", first, err)
	}

	holds, err := s.Holds()
	testkit.Must(t, err)
	testkit.Must(t, s.Release(holds, func(string) bool { return false }))
	unread, err := s.Unread(session, 0)
	if err != nil || len(unread) != 1 {
		t.Fatalf("once approved, the session has %+v, %v", unread, err)
	}
	if m, err := s.ByRef(unread[0].To[0].Ref); m.Text != "run this" || err != nil {
		t.Errorf("its ref leads to %+v, %v", m, err)
	}
}

func TestAStoreIsInspectedWithoutBeingMigrated(t *testing.T) {
	for commit, writer := range writers {
		t.Run(commit, func(t *testing.T) {
			stored := storedBy(t, commit)
			folder := folderWith(t, stored)
			before := testkit.Snapshot(t, string(folder))
			testkit.Must(t, Verify(folder))
			if count, err := Count(folder); count != len(stored["messages"]) || err != nil {
				t.Errorf("counted %d, %v", count, err)
			}
			overview, err := ReadOverview(folder)
			testkit.Must(t, err)
			held := overview.Approvals.Held
			if (len(held) == 1 && held[0].Link == "box") != writer.hasLink || len(overview.Approvals.Pairs) != len(stored["pairs"]) {
				t.Errorf("a status sees %+v", overview)
			}
			before.Check(t, string(folder))
		})
	}
}

func TestAMigratedStoreIsOpenedWithoutAWrite(t *testing.T) {
	s := opened(t, storedBy(t, "97cab45"))
	testkit.Must(t, s.Close())
	before := testkit.Snapshot(t, string(s.folder))
	again, err := OpenNotifying(s.folder, func() { t.Error("it is migrated again") })
	testkit.Must(t, err)
	testkit.Must(t, again.Close())
	before.Check(t, string(s.folder))
}

func TestDeliveriesOfFormat1AreIndexed(t *testing.T) {
	got, err := opened(t, format1(t)).Delivery(web.ID, 1)
	want := Delivery{DeliveryKey: DeliveryKey{web.ID, 1}, Queued: true, Unread: true, From: alice.ID, Sent: then, Chain: 3, Post: true, ToSession: true}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

// Releases that wrote version 1 could run in turn on one store.
func TestWhatTheFirstReleaseChangedAfterALaterOneIsMigratedToo(t *testing.T) {
	s := opened(t, nil)
	for range 3 {
		testkit.Must(t, s.Add(&Message{From: alice.Identity, To: []Recipient{{web.Identity, NewID()}}, Ask: true}))
	}
	const answered, expired, open, answer = 1, 2, 3, 4
	testkit.Must(t, s.update(func(tx *bolt.Tx) error {
		return errors.Join(writeVersion(tx, 1), received.in(tx).SetSequence(open), messages.in(tx).Delete(idKey(expired)),
			messages.put(tx, idKey(answer), Message{ID: answer, From: web.Identity, To: []Recipient{{Identity: alice.Identity}}, ReplyTo: answered}))
	}))
	testkit.Must(t, s.migrate())
	if question, err := s.Delivery(web.ID, answered); question.Reply != answer {
		t.Errorf("got %+v, %v", question, err)
	}
	if asks, err := s.OpenQuestions(); len(asks) != 1 || asks[0].ID != open || err != nil {
		t.Errorf("the open questions are %+v, %v", asks, err)
	}
}

func TestOnlyThisMachinesPeopleAreDated(t *testing.T) {
	s := opened(t, nil)
	far := Agent{Identity: Identity{ID: LinkedID("box", "far")}, Kind: api.Person} // with Seen, it would count as ended
	testkit.Must(t, s.ChangeAgents([]Agent{alice, web, far}, nil))
	testkit.Must(t, s.migrate())
	all, err := s.Agents()
	testkit.Must(t, err)
	for _, agent := range all {
		if agent.Seen.IsZero() == (agent.ID == alice.ID) {
			t.Errorf("got %+v", agent)
		}
	}
}

// A limit on the size of files stands for a full disk. As it rises, the migration stops after
// each of its transactions in turn, which is also all that a kill can leave.
func TestAMigrationThatIsInterruptedLosesNothingAndIsFinishedLater(t *testing.T) {
	if ranInOwnProcess(t) {
		return
	}
	folder, want := largeStoreOfVersion1(t)
	info, err := os.Stat(folder.Messages())
	testkit.Must(t, err)
	var usual syscall.Rlimit
	testkit.Must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	stoppedAt := map[uint64]bool{}
	for limit := uint64(1); ; limit += uint64(info.Size()) / 8 {
		testkit.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: usual.Max}))
		s, err := Open(folder)
		testkit.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		if err == nil {
			got := dump(t, s)
			testkit.Must(t, s.Close())
			if !maps.EqualFunc(want, got, maps.Equal) {
				t.Error("the store differs from one that was never migrated")
			}
			break
		}
		if problem.From(err).Code != api.CodeDiskFull {
			t.Fatalf("with room for %d bytes: %v", limit, err)
		}
		indexed, err := inspect(folder, func(s *Store, version int) (uint64, error) {
			if count, err := s.Count(); version != 1 || count != len(want["messages"]) || err != nil {
				t.Fatalf("version %d has %d messages, %v", version, count, err)
			}
			return query(s, func(tx *bolt.Tx) (uint64, error) { return received.in(tx).Sequence(), nil })
		})
		testkit.Must(t, err)
		stoppedAt[indexed] = true
	}
	if !stoppedAt[0] || !stoppedAt[migrationBatch] {
		t.Errorf("the migration was stopped only after %v messages", stoppedAt)
	}
}

// largeStoreOfVersion1 returns a store with no deliveries, and what it holds once it has them.
func largeStoreOfVersion1(t *testing.T) (host.Folder, contents) {
	s := opened(t, nil)
	var batch []*Message
	for i := range 2 * migrationBatch {
		batch = append(batch, &Message{From: alice.Identity, To: []Recipient{{Identity: web.Identity}}, Sent: then.Add(time.Duration(i))})
	}
	testkit.Must(t, updateInBatches(s, batch, 1000, func(tx *bolt.Tx, m *Message) error { return s.insert(tx, m) }))
	want := dump(t, s)
	testkit.Must(t, s.update(func(tx *bolt.Tx) error {
		return errors.Join(tx.DeleteBucket([]byte(received)), createBuckets(tx), writeVersion(tx, 1))
	}))
	testkit.Must(t, errors.Join(s.compact(), s.Close()))
	return s.folder, want
}

func TestAStoreThatCannotBeMigratedIsDamagedToAStatusToo(t *testing.T) {
	for name, commit := range map[string]string{"messages": "7ef03fe", "agents": "7ef03fe", "held": "97cab45"} {
		stored := storedBy(t, commit)
		for key := range stored[name] {
			stored[name][key] = "garbled"
		}
		folder := folderWith(t, stored)
		_, openErr := Open(folder)
		for _, err := range []error{openErr, Verify(folder)} {
			if err == nil || problem.From(err).Code != api.CodeStoreDamaged {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

package store

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func setOf(ids ...uint64) (set IDSet) {
	for _, id := range ids {
		set.Add(id)
	}
	return set
}

func erase(t testkit.T, s *Store, ids IDSet, onlyFinished bool) api.Cleaned {
	cleaned, err := s.Delete(ids, onlyFinished)
	testkit.Must(t, err)
	testkit.Must(t, s.Scrub(func(bool) error { return nil }))
	return cleaned
}

func TestAMessageInAnyStateIsDeletedWithEveryEntryOfIts(t *testing.T) {
	far := Recipient{Identity{ID: LinkedID("box", "far")}, "ffffffffffff"}
	near := Recipient{web.Identity, "1a2b3c4d5e6f"}
	read := func(s *Store, id uint64) error { return s.MarkRead(web.ID, id) }
	for name, c := range map[string]struct {
		message Message
		happen  func(s *Store, id uint64) error
	}{
		"queued": {Message{To: []Recipient{near, {Identity: alice.Identity}}, Channel: "c"}, nil},
		"unsent": {Message{To: []Recipient{far}, Ask: true}, nil},
		"held there": {Message{To: []Recipient{far}}, func(s *Store, id uint64) error {
			return s.NoteReportedStates(map[DeliveryKey]ReportedState{{far.ID, id}: {api.Held, api.ForApproval}})
		}},
		"held": {Message{To: []Recipient{near}, Ask: true}, func(s *Store, id uint64) error {
			return s.HoldForRights(web.ID, id, api.Free, func(uint64, string) Message { return NewNotice("held", Recipient{Identity: alice.Identity}) })
		}},
		"owed, with a reminder": {Message{To: []Recipient{near}, Ask: true}, func(s *Store, id uint64) error {
			return errors.Join(read(s, id), s.AddReminder(DeliveryKey{web.ID, id}, then, NewNotice("answer", Recipient{web.Identity, NewID()})))
		}},
		"answered with a question": {Message{To: []Recipient{near}, Ask: true}, func(s *Store, id uint64) error {
			back := Message{From: web.Identity, To: []Recipient{{Identity: alice.Identity}}, ReplyTo: id, Ask: true}
			err := errors.Join(read(s, id), s.Add(&back))
			return errors.Join(err, errorOf(s.Delete(setOf(back.ID), false)))
		}},
		"left open": {Message{To: []Recipient{near}, Waits: true}, func(s *Store, id uint64) error { return errors.Join(read(s, id), s.KeepOpen(id)) }},
	} {
		t.Run(name, func(t *testing.T) {
			s := opened(t, nil)
			earlier := Message{Channel: "c"}
			testkit.Must(t, s.Add(&earlier))
			c.message.From, c.message.Thread = alice.Identity, earlier.ID
			testkit.Must(t, s.Add(&c.message))
			id := c.message.ID
			if c.happen != nil {
				testkit.Must(t, c.happen(s, id))
			}
			if cleaned := erase(t, s, setOf(id), true); cleaned.Messages != 0 || cleaned.Spared != 1 {
				t.Errorf("it was not spared: %+v", cleaned)
			}
			erase(t, s, setOf(id), false)
			all := dump(t, s)
			for name, entries := range all {
				for key, value := range entries {
					if strings.Contains(key+value, string(idKey(id))) || strings.HasPrefix(key, scrubStoreKey) {
						t.Errorf("%s still has %q", name, key)
					}
				}
			}
			for _, list := range []bucket{unread, queued, asks, owed, holds} {
				if left := all[string(list)]; len(left) > 0 {
					t.Errorf("%s still has %q", list, left)
				}
			}
		})
	}
}

func TestAnotherMachineIsNotToldThatADeletedMessageWasRead(t *testing.T) {
	s := opened(t, nil)
	m := Message{From: Identity{ID: LinkedID("box", "far")}, To: []Recipient{{web.Identity, NewID()}}, Origin: &Origin{Link: "box", Ref: "ref"}}
	testkit.Must(t, s.Add(&m))
	cleaned := erase(t, s, setOf(m.ID), false)
	incoming, err := s.Incoming("box", "ref")
	if err != nil || incoming != (Incoming{ReportedState: ReportedState{State: api.Declined}}) || cleaned.Linked["box"] != 1 {
		t.Error(incoming, cleaned, err)
	}
}

func TestAnotherMachineIsNotToldThatAMessageWhichWasShownWasDeclined(t *testing.T) {
	s := opened(t, nil)
	m := Message{From: Identity{ID: LinkedID("box", "far")}, To: []Recipient{{web.Identity, NewID()}}, Origin: &Origin{Link: "box", Ref: "ref"}}
	testkit.Must(t, s.Add(&m))
	testkit.Must(t, errorOf(s.NoteShown([]string{web.ID}, m)))
	erase(t, s, setOf(m.ID), false)
	if incoming, err := s.Incoming("box", "ref"); err != nil || incoming.Failed() {
		t.Error(incoming, err)
	}
}

func TestDeletingAnFYIHasTheOthersHandedOver(t *testing.T) {
	s := opened(t, nil)
	m := Message{To: []Recipient{{web.Identity, NewID()}}, FYI: true}
	testkit.Must(t, s.Add(&m))
	couriers := s.Events.Listen(func(e Event) bool { return e.Kind == Queued && e.Agent == web.ID })
	defer couriers.Close()
	erase(t, s, setOf(m.ID), false)
	if len(couriers.Take()) == 0 {
		t.Error("no courier was woken")
	}
}

func TestTheCancelOfADeletedMessageIsKeptUntilItIsConfirmed(t *testing.T) {
	s, m := opened(t, nil), between(alice.ID, LinkedID("box", "far"))
	testkit.Must(t, s.Add(&m))
	testkit.Must(t, errorOf(s.Cancel(m.ID, nil)))
	erase(t, s, setOf(m.ID), false)
	ref := []string{m.To[0].Ref}
	for _, step := range []struct {
		confirmedBy string
		want        []string
	}{{"another", ref}, {"box", nil}} {
		testkit.Must(t, s.ConfirmDeletedCancels(step.confirmedBy, ref))
		if got, err := s.CancellingDeleted("box"); !cmp.Equal(got, step.want) || err != nil {
			t.Errorf("after a confirmation by %s: %q, %v", step.confirmedBy, got, err)
		}
	}
}

func TestAScrubThatFailsIsDoneAgain(t *testing.T) {
	s := opened(t, nil)
	m := Message{To: []Recipient{{Identity: Identity{ID: LinkedID("box", "far")}}}}
	testkit.Must(t, s.Add(&m))
	_, err := s.Delete(setOf(m.ID), false)
	testkit.Must(t, err)
	var calls []bool
	for _, failure := range []error{os.ErrPermission, nil, nil} {
		err := s.Scrub(func(linked bool) error {
			calls = append(calls, linked)
			return failure
		})
		if !errors.Is(err, failure) {
			t.Errorf("got %v, want %v", err, failure)
		}
	}
	if diff := cmp.Diff([]bool{true, true}, calls); diff != "" {
		t.Error(diff)
	}
}

func TestAStoreThatWasSetAsideLosesOnlyTheDeletedTexts(t *testing.T) {
	s, other := opened(t, nil), opened(t, nil)
	secret := Message{Text: strings.Repeat(`"hunter2" `, 1000), Sent: then, Files: []File{{ID: "fcccccccccccc", Name: "hunter2.txt"}}}
	testkit.Must(t, s.Add(&secret, &Message{Text: "a neighbour", Sent: then}))
	testkit.Must(t, other.Add(&Message{Text: "the same id", Sent: then.Add(time.Second)}))
	var paths []string
	for _, source := range []*Store{s, other} {
		paths = append(paths, AsidePath(s.folder))
		testkit.Write(t, paths[len(paths)-1], testkit.Read(t, source.folder.Messages()))
	}
	erase(t, s, setOf(secret.ID), false)
	if copied := testkit.Read(t, paths[0]); strings.Contains(copied, "hunter2") || !strings.Contains(copied, `"text":"a neighbour"`) {
		t.Error("the copy has the wrong texts")
	}
	if testkit.Read(t, paths[1]) != testkit.Read(t, other.folder.Messages()) {
		t.Error("another store's message of the same id was changed")
	}
}

func TestAKeptStoreOfAnyVersionIsReadUnchanged(t *testing.T) {
	folder := folderWith(t, format1(t))
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	before := testkit.Read(t, folder.Messages())
	s, err := OpenToRead(folder)
	testkit.Must(t, err)
	defer s.Close()
	delivery, err := s.Delivery(web.ID, ping.ID) // only a migration adds it
	left, _ := os.ReadDir(temp)
	if err != nil || !delivery.Unread || len(left) > 0 || testkit.Read(t, folder.Messages()) != before {
		t.Error(delivery, left, err)
	}
}

// BenchmarkClean deletes every other message, and reports the most heap that was in use meanwhile.
// rewrite-ms is how long other writes have to wait. Run it with -benchtime 1x.
func BenchmarkClean(b *testing.B) {
	for _, size := range []int{50_000, 500_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				s := storeOf(b, size)
				var ids IDSet
				for id := 1; id <= size; id += 2 {
					ids.Add(uint64(id))
				}
				debug.FreeOSMemory()
				peak := watchHeap()
				b.StartTimer()
				picked, _, err := s.Pick(ids, false)
				testkit.Must(b, err)
				_, err = s.Delete(picked, false)
				testkit.Must(b, err)
				began := time.Now()
				testkit.Must(b, s.rewrite())
				b.ReportMetric(float64(time.Since(began).Milliseconds()), "rewrite-ms")
				b.ReportMetric(float64(peak()>>20), "peak-heap-MB")
			}
		})
	}
}

// storeOf is a quicker largeStore, which does not work out what each message answers.
func storeOf(b *testing.B, size int) *Store {
	s, err := Open(host.Folder(b.TempDir()))
	testkit.Must(b, err)
	b.Cleanup(func() { _ = s.Close() })
	testkit.Must(b, updateInBatches(s, make([]struct{}, size), pruneBatch, func(tx *bolt.Tx, _ struct{}) error {
		return s.insert(tx, &Message{From: web.Identity, To: []Recipient{{Identity: alice.Identity}}, Text: strings.Repeat("word ", 40), Sent: then})
	}))
	return s
}

func watchHeap() (stop func() (peak uint64)) {
	var peak uint64
	var watching sync.WaitGroup
	done := make(chan struct{})
	watching.Go(func() {
		for stats := new(runtime.MemStats); ; {
			runtime.ReadMemStats(stats)
			peak = max(peak, stats.HeapAlloc)
			select {
			case <-done:
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	})
	return func() uint64 {
		close(done)
		watching.Wait()
		return peak
	}
}

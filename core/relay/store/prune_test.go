package store

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
)

func TestEachMessageExpiresWhateverTheDatesAroundIt(t *testing.T) {
	s := opened(t, nil)
	now := time.Now()
	var want []uint64
	for _, message := range []struct {
		days int
		kept bool
	}{{+365, false}, {-31, false}, {-2, true}, {-40, false}, {+365, true}, {-29, true}, {+9, true}} {
		post := Message{Channel: "c", Sent: now.AddDate(0, 0, message.days), Text: `,"sent":"2001-01-01T00:00:00Z"`}
		testkit.Must(t, s.Add(&post))
		if message.kept {
			want = append(want, post.ID)
		}
	}
	testkit.Must(t, s.Prune(now.AddDate(0, 0, -30)))
	var got []uint64
	for id := range uint64(9) {
		if _, err := s.Message(id); err == nil {
			got = append(got, id)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheFileShrinksAndKeepsTheRest(t *testing.T) {
	s := opened(t, nil)
	testkit.Must(t, s.ChangeAgents([]Agent{web}, nil))
	testkit.Must(t, s.Add(new(ping)))
	moved := s.folder.Messages() + "-on-another-disk"
	testkit.Must(t, os.Rename(s.folder.Messages(), moved))
	testkit.Must(t, os.Symlink(moved, s.folder.Messages()))
	want := dump(t, s)
	for range 20 {
		testkit.Must(t, s.Add(&Message{Sent: then.Add(-time.Hour), Text: strings.Repeat("x", 1<<20)}))
	}

	var readers sync.WaitGroup
	pruned := make(chan struct{})
	readers.Go(func() {
		for {
			select {
			case <-pruned:
				return
			default:
			}
			if _, err := s.Agents(); err != nil {
				t.Error(err)
			}
		}
	})
	testkit.Must(t, s.Prune(then))
	close(pruned)
	readers.Wait()

	info, err := os.Stat(moved)
	testkit.Must(t, err)
	if info.Size() > 1<<20 {
		t.Errorf("the file still has %d bytes", info.Size())
	}
	if diff := cmp.Diff(want, dump(t, s)); diff != "" {
		t.Error(diff)
	}
	next := Message{Sent: then}
	testkit.Must(t, s.Add(&next))
	if next.ID <= 20 {
		t.Errorf("id %d is used again", next.ID)
	}
	testkit.Must(t, s.Close())
	testkit.Must(t, Verify(s.folder))
}

func TestOnlyWhatEveryRecipientHasFinishedWithExpires(t *testing.T) {
	far := Recipient{Identity{ID: LinkedID("box", "far")}, "ffffffffffff"}
	near := Recipient{web.Identity, "1a2b3c4d5e6f"}
	read := func(s *Store, id uint64) error { return s.MarkRead(web.ID, id) }
	reported := func(state api.State) func(*Store, uint64) error {
		return func(s *Store, id uint64) error {
			return s.NoteReportedStates(map[DeliveryKey]ReportedState{{far.ID, id}: {State: state}})
		}
	}
	for name, c := range map[string]struct {
		message Message
		happen  func(s *Store, id uint64) error
		kept    bool
	}{
		"read":               {Message{To: []Recipient{near}}, read, false},
		"unread":             {Message{To: []Recipient{near}}, func(s *Store, id uint64) error { return s.MarkHanded(web.ID, id) }, true},
		"read by one of two": {Message{To: []Recipient{near, {Identity: alice.Identity}}}, read, true},
		"partly read": {Message{To: []Recipient{near}}, func(s *Store, id uint64) error {
			return errors.Join(s.MarkPageRead(web.ID, id, 1, 2), read(s, id))
		}, true},
		"unanswered": {Message{To: []Recipient{near}, Ask: true}, read, true},
		"answered": {Message{From: alice.Identity, To: []Recipient{near}, Ask: true}, func(s *Store, id uint64) error {
			return errors.Join(read(s, id), s.Add(&Message{From: web.Identity, To: []Recipient{{Identity: alice.Identity}}, ReplyTo: id}))
		}, false},
		"unsent":     {Message{To: []Recipient{far}}, func(*Store, uint64) error { return nil }, true},
		"held there": {Message{To: []Recipient{far}}, reported(api.Held), true},
		"read there": {Message{To: []Recipient{far}}, reported(api.Read), false},
	} {
		t.Run(name, func(t *testing.T) {
			s := opened(t, nil)
			c.message.Sent = then
			testkit.Must(t, s.Add(&c.message))
			testkit.Must(t, c.happen(s, c.message.ID))
			testkit.Must(t, s.Prune(then.AddDate(100, 0, 0)))
			if _, err := s.Message(c.message.ID); (err == nil) != c.kept {
				t.Errorf("got %v, want kept = %v", err, c.kept)
			}
		})
	}
}

package store

import (
	"os"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func TestExpirySparesHeldFilesAndArrivals(t *testing.T) {
	s, err := Open(host.Folder(t.TempDir()))
	testkit.Must(t, err)
	defer s.Close()
	longAgo := time.Now().Add(-48 * time.Hour)
	file, err := s.SaveFile("notes.txt", strings.NewReader("notes"))
	testkit.Must(t, err)
	testkit.Must(t, os.Chtimes(s.Path(file), longAgo, longAgo))
	to := []Recipient{{Identity: Identity{ID: "session"}}}
	waiting := Message{To: to, Files: []File{file}, Origin: &Origin{Link: "box", Ref: "waiting"}}
	testkit.Must(t, s.AddHeld(&waiting, func(uint64, string) Message { return NewNotice("held") }))
	expired := Message{To: to, Sent: longAgo, Origin: &Origin{Link: "box", Ref: "expired"}}
	testkit.Must(t, s.Add(&expired))
	testkit.Must(t, s.MarkRead("session", expired.ID))

	testkit.Must(t, s.Prune(time.Now()))
	if _, err := os.Stat(s.Path(file)); err != nil {
		t.Errorf("the held message's file: %v", err)
	}
	for ref, want := range map[string]Incoming{"waiting": {Message: waiting.ID}, "expired": {Message: expired.ID}} {
		if got, err := s.Incoming("box", ref); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", ref, got, err)
		}
	}
	if unread, err := s.CountUnread("session"); unread != 0 || err != nil {
		t.Errorf("the session has %d unread, %v", unread, err)
	}
}

func TestAMessageThatWasDeclinedIsNotCalledReadOnceItIsDeleted(t *testing.T) {
	s, err := Open(host.Folder(t.TempDir()))
	testkit.Must(t, err)
	defer s.Close()
	m := Message{From: Identity{ID: "box:far"}, To: []Recipient{{Identity: Identity{ID: "session"}}}, Origin: &Origin{Link: "box", Ref: "ref"}}
	testkit.Must(t, s.AddHeld(&m, func(uint64, string) Message { return NewNotice("held") }))
	testkit.Must(t, s.Prune(time.Now()))
	held, err := s.Holds()
	if len(held) != 1 || err != nil {
		t.Fatalf("however old it is, it should still be held: %+v, %v", held, err)
	}
	testkit.Must(t, s.Refuse(held, ReportedState{api.Declined, api.DeclinedHere}))
	testkit.Must(t, s.Prune(time.Now()))
	if got, err := s.Incoming("box", "ref"); got.State != api.Declined || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheAppliedLevelCoversEveryMessageThatWasLetIn(t *testing.T) {
	s, m := emptyStore(t), between("box:far", "session")
	testkit.Must(t, s.SetAppliedLevel("box", api.AcceptHold))
	m.Origin = &Origin{Link: "box", Ref: "ref", Needs: api.AcceptAll}
	testkit.Must(t, s.AddSent(&m, nil))
	if level, err := s.AppliedLevel("box"); level != api.AcceptAll || err != nil {
		t.Errorf("got %q, %v", level, err)
	}
}

package store

import (
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAnotherMachineCannotUseAnInvitationForEver(t *testing.T) {
	const limit = 3
	decline := func(s *Store, id uint64) error {
		return s.NoteReportedStates(map[DeliveryKey]ReportedState{{"box:far", id}: {State: api.Declined}})
	}
	cancel := func(s *Store, id uint64) error { return errorOf(s.Cancel(id, nil)) }
	for name, c := range map[string]struct {
		ask, cancelsReplies bool
		before              func(*Store, uint64) error
		purpose             api.Purpose
		want                int
	}{
		"it cancels each answer to a message":        {cancelsReplies: true, want: 1},
		"it cancels each answer to a question":       {ask: true, cancelsReplies: true, want: limit},
		"it says that the message was declined":      {before: decline},
		"it reports on a question that is cancelled": {ask: true, before: cancel, purpose: api.PurposeProgress},
	} {
		t.Run(name, func(t *testing.T) {
			s, ours := emptyStore(t), between("session", "box:far")
			ours.Ask, ours.Sent = c.ask, time.Now()
			testkit.Must(t, s.Add(&ours))
			if c.before != nil {
				testkit.Must(t, c.before(s, ours.ID))
			}
			invited := 0
			for range 2 * limit {
				reply := between("box:far", "session")
				reply.ReplyTo, reply.Purpose, reply.Origin = ours.ID, c.purpose, &Origin{Link: "box", Ref: NewID()}
				isInvited, err := s.IsInvited(reply, "box:far", "session", limit)
				testkit.Must(t, err)
				if !isInvited {
					break
				}
				invited++
				testkit.Must(t, s.Add(&reply))
				if c.cancelsReplies {
					testkit.Must(t, s.CancelIncoming("box", []string{reply.Origin.Ref}))
				}
			}
			if invited != c.want {
				t.Errorf("%d messages could wake the session, want %d", invited, c.want)
			}
		})
	}
}

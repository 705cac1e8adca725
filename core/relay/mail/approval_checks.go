package mail

import (
	"fmt"
	"net/http"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// holdForRecipients holds a message that has just been stored for each recipient whom it may not
// prompt, and returns what to tell its sender. It skips a recipient whose rights are not known just now,
// and ignores a failure, because the check is repeated before the hand-over.
func (o *Office) holdForRecipients(s *submission) (notices []string) {
	if s.Rights == api.Free {
		return nil
	}
	for _, to := range s.To {
		recipient := s.view.ByID(to.ID)
		delivery, err := o.Store.Delivery(to.ID, s.ID)
		if err != nil || recipient == nil || !recipient.HasCurrentStatus() {
			continue
		}
		if passes, err := o.Gate.PassOrHold(*recipient, delivery); err == nil && !passes {
			notices = append(notices, fmt.Sprintf("Held for your user's approval: %s Do not send it again or by another way. "+
				"Tell your user that `relay approve %d` hands it over.", o.Store.HoldReason(to.ID, s.ID), s.ID))
		}
	}
	return notices
}

// checkReadable refuses a reader a message that was sent to them and may not reach them now.
func (o *Office) checkReadable(reader roster.Agent, m store.Message) error {
	delivery, err := o.Store.Delivery(reader.ID, m.ID)
	if err != nil {
		return notYours(err, "message")
	}
	if !o.Gate.IsExempt(reader, delivery) {
		if reader, err = o.Roster.Rescan(reader); err != nil {
			return err
		}
	}
	if passes, err := o.Gate.PassOrHold(reader, delivery); err != nil || passes {
		return err
	}
	return refuseWithheld(m, delivery)
}

func refuseWithheld(m store.Message, delivery store.Delivery) error {
	const nothingToDo = "There is nothing to do or to answer."
	switch {
	case !delivery.There.Failed():
		return problem.Refuse(http.StatusForbidden, "held", fmt.Sprintf("Do not look for its text elsewhere. You are told again if your user runs `relay approve %d`.", m.ID),
			"message %d is held for your user's approval, as %s", m.ID, whyHeld(m))
	case delivery.There.Reason == api.LinkRemoved:
		return problem.Refuse(http.StatusForbidden, "unknown_link", nothingToDo, "the message was withdrawn, as the link to %s has been removed", m.From.Link())
	case delivery.There.State == api.Cancelled:
		return problem.Refuse(http.StatusGone, codeCancelled, nothingToDo, "message %d was cancelled before you read it", m.ID)
	case delivery.There.Reason == api.NoRecipient:
		return problem.Refuse(http.StatusForbidden, "not_shared", nothingToDo,
			"the message was withdrawn, as the link to %s no longer shares this session's folder", m.From.Link())
	}
	return problem.Refuse(http.StatusForbidden, "declined", nothingToDo, "message %d was held, and your user did not approve it", m.ID)
}

func whyHeld(m store.Message) string {
	if m.Origin != nil {
		return "its sender on " + m.Origin.Link + " may not prompt this session unasked"
	}
	return "this session may do more unasked than its sender"
}

func isRefusal(err error) bool {
	_, is := problem.AsRefusal(err)
	return is
}

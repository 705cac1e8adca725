package mail

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// chainWindow is how long a message counts as the cause of what its recipient sends next.
	chainWindow = time.Hour

	// unrelatedGap is how far a recipient's own chain position must be behind a stopped chain for the
	// recipient to count as having had no part in that chain.
	unrelatedGap = 50
)

// checkLoopLimit stops sessions from answering each other for ever. A chain is a run of messages
// between sessions with no message from a person. checkLoopLimit sets the message's position in its
// chain, and refuses the message that would pass the limit. A message continues the chain of whatever
// its sender has received lately, even if it is not sent as a reply.
func (o *Office) checkLoopLimit(s *submission) error {
	isPerson := func(id string) bool { return o.countsAsPerson(s.view, id) }
	if isPerson(s.sender.ID) || !s.sender.IsSession() {
		s.Chain = 0
		return nil
	}
	sessions := slices.DeleteFunc(slices.Clone(s.To), func(to store.Recipient) bool { return isPerson(to.ID) })
	if len(sessions) == 0 { // a session must always be able to tell its user
		return nil
	}
	claimed := s.Chain // the position that another machine gave, or 0
	limit, err := o.Store.LoopLimit()
	if err != nil {
		return err
	}
	own, err := o.Store.Recent(s.sender.ID, time.Time{})
	if err != nil {
		return err
	}
	var theirs []store.Delivery
	wroteToSender := false
	for _, to := range sessions {
		received, err := o.Store.Recent(to.ID, time.Time{})
		if err != nil {
			return err
		}
		theirs = append(theirs, received...)
		wroteToSender = wroteToSender || slices.ContainsFunc(own, func(d store.Delivery) bool { return d.From == to.ID && isRecent(d) })
	}
	var resetAt uint64 // the id of the latest message from a person to the sender or a recipient
	for _, delivery := range slices.Concat(own, theirs) {
		if isPerson(delivery.From) {
			resetAt = max(resetAt, delivery.ID)
		}
	}
	s.Chain = chainPosition(own, resetAt)
	theirPosition := chainPosition(theirs, resetAt)
	// A session whose chain has been stopped may still write to one that had no part in that chain.
	if s.Chain >= limit && !wroteToSender && (theirPosition == 0 || s.Chain-theirPosition > unrelatedGap) {
		s.Chain = 0
	}
	if s.parent.ID > resetAt && !isPerson(s.parent.From.ID) {
		s.Chain = max(s.Chain, s.parent.Chain+1)
	}
	if !wroteToSender { // the chain may pass through machines that this one does not see
		s.Chain = max(s.Chain, claimed)
	}
	if s.Chain < limit {
		return nil
	}
	return o.refuseLoop(s, sessions[0].Name, limit, own)
}

// countsAsPerson takes another machine's word for who is a person only if its link accepts all. A
// session's message is from the session, even if a person's command ran inside it.
func (o *Office) countsAsPerson(v roster.View, id string) bool {
	link, _ := store.SplitID(id)
	return v.MayBePerson(id) && (link == "" || acceptsAll(o.Links, link))
}

func isRecent(d store.Delivery) bool { return time.Since(d.Sent) < chainWindow }

// chainPosition returns the chain position of a message that follows some deliveries, given newest first.
// Deliveries up to the id after do not count. Only each sender's latest counts, so that a person's
// message to one session of a ring resets the count for the whole ring.
func chainPosition(received []store.Delivery, after uint64) (position int) {
	counted := map[string]bool{}
	for _, delivery := range received {
		if delivery.ID > after && isRecent(delivery) && !counted[delivery.From] {
			position = max(position, delivery.Chain+1)
		}
		counted[delivery.From] = true
	}
	return position
}

// refuseLoop refuses a message, and tells the people once, however often the session tries again.
func (o *Office) refuseLoop(s *submission, other string, limit int, received []store.Delivery) error {
	var latest uint64
	if len(received) > 0 {
		latest = received[0].ID
	}
	if before, known := o.loopNotices.Swap(s.sender.ID, latest); !known || before != latest {
		people, err := o.Roster.PeopleToNotify()
		if err == nil {
			notice := store.NewNotice(fmt.Sprintf("@%s and @%s were stopped after %d messages in a row between sessions. "+
				"Send either one a message to let them go on, or change the limit with `relay config set loop-limit N`.",
				s.sender.Name, other, limit), people...)
			err = o.Store.Add(&notice)
		}
		if err != nil {
			o.loopNotices.Delete(s.sender.ID) // so that the next try tells them
			return err
		}
	}
	return problem.Refuse(http.StatusTooManyRequests, "too_many_replies", "Stop here, and tell your user. A message from a person to either session starts the count again.",
		"sessions have answered each other %d times in a row", limit)
}

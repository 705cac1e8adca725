package mail

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// chainMemory is how long a message counts as the cause of what its recipient sends next.
	chainMemory = time.Hour

	// unrelatedGap is how far behind a stopped run a session's own count must be for it to have
	// had no part in that run.
	unrelatedGap = 50
)

// checkChain sets a message's place among those that sessions have sent each other in a row, and
// refuses the one that would pass the limit. What a session sends follows from what it has
// lately received, whether or not it names that.
func (o *Office) checkChain(e *envelope) error {
	sessions := slices.DeleteFunc(slices.Clone(e.To), func(to store.Recipient) bool { return e.view.IsPerson(to.ID) })
	if !e.sender.IsSession() || len(sessions) == 0 { // a session must always be able to tell its user
		return nil
	}
	claimed := e.Chain // by another machine
	limit, err := store.LoopLimit(o.Store)
	if err != nil {
		return err
	}
	own, err := o.Store.Recent(e.sender.ID, time.Time{})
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
	var freedAt uint64 // the latest message from a person to any of them
	for _, delivery := range slices.Concat(own, theirs) {
		if e.view.IsPerson(delivery.From) {
			freedAt = max(freedAt, delivery.ID)
		}
	}
	e.Chain = depthOf(own, freedAt)
	theirDepth := depthOf(theirs, freedAt)
	if e.Chain >= limit && !wroteToSender && (theirDepth == 0 || e.Chain-theirDepth > unrelatedGap) {
		e.Chain = 0
	}
	if e.parent.ID > freedAt && !e.view.IsPerson(e.parent.From.ID) {
		e.Chain = max(e.Chain, e.parent.Chain+1)
	}
	if !wroteToSender { // the run may go round machines that this one does not see
		e.Chain = max(e.Chain, claimed)
	}
	if e.Chain < limit {
		return nil
	}
	return o.trip(e, sessions[0].Name, limit, own)
}

func isRecent(d store.Delivery) bool { return time.Since(d.Sent) < chainMemory }

// depthOf returns the place in a run of the message that follows some deliveries, newest first.
// Only each sender's latest counts, so a run that a person has freed is free all round a ring.
func depthOf(received []store.Delivery, after uint64) (depth int) {
	counted := map[string]bool{}
	for _, delivery := range received {
		if delivery.ID > after && isRecent(delivery) && !counted[delivery.From] {
			depth = max(depth, delivery.Chain+1)
		}
		counted[delivery.From] = true
	}
	return depth
}

// trip refuses a message, and tells the people once, however often the session tries again.
func (o *Office) trip(e *envelope, other string, limit int, received []store.Delivery) error {
	var latest uint64
	if len(received) > 0 {
		latest = received[0].ID
	}
	if before, known := o.tripped.Swap(e.sender.ID, latest); !known || before != latest {
		people, err := o.Roster.Audience()
		if err == nil {
			notice := store.NewNotice(fmt.Sprintf("@%s and @%s were stopped after %d messages in a row between sessions. "+
				"Send either one a message to let them go on, or change the limit with `relay config set loop-limit N`.",
				e.sender.Name, other, limit), people...)
			err = o.Store.Add(&notice)
		}
		if err != nil {
			o.tripped.Delete(e.sender.ID) // so that the next try tells them
			return err
		}
	}
	return problem.Refuse(http.StatusTooManyRequests, "too_many_replies", "Stop here, and tell your user. A message from a person to either session starts the count again.",
		"sessions have answered each other %d times in a row", limit)
}

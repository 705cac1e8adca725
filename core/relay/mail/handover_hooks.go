package mail

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/relay/frame"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// Introduce tells a session that starts or was cleared its name, its commands, and the pointers
// that it was handed before and has not read.
func (d *Deliverer) Introduce(v roster.View, session roster.Agent) (string, error) {
	unread, err := d.Store.Unread(session.ID, 0)
	if err != nil {
		return "", err
	}
	if len(unread) > 0 && v.Obstacle(session).Cause != "" {
		unread = nil // what awaits the person's approval must not reach the session through the introduction
	}
	var handed []store.Message
	for _, message := range unread {
		isCovered := message.FYI && readsTogether(v, session) && slices.ContainsFunc(handed, isFYI)
		if isCovered || len(handed) == maxPointers {
			continue
		}
		if delivery, err := d.Store.Delivery(session.ID, message.ID); err == nil && !delivery.Queued && !delivery.Declined && !v.IsHolding(session, delivery.From) {
			handed = append(handed, message)
		}
	}
	return d.Instruct(v, session) + frame.StillUnread(pointers(v, session, handed)), nil
}

// Instruct returns a session's introduction, and notes that the session has had it.
func (d *Deliverer) Instruct(v roster.View, session roster.Agent) string {
	d.Roster.NoteBriefed(session)
	return frame.Introduction(v.Speller(session), session.Name, v.ToolOf(session))
}

// Collect returns a session's queued pointers to its hook, and counts them as handed over. A hook
// cannot confirm that, so one that goes astray comes back as a reminder.
func (d *Deliverer) Collect(v roster.View, session roster.Agent) (string, error) {
	queued, err := d.due(v, session, true)
	if err != nil || len(queued) == 0 {
		return "", err
	}
	d.markHanded(session.ID, idsOf(queued)...)
	return strings.Join(pointers(v, session, queued), "\n\n"), nil
}

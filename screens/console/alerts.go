package console

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
)

const (
	// minAlertInterval is the least time between two alerts, so that a burst rings once.
	minAlertInterval = 2 * time.Second

	maxAlertText = 120 // characters of a message
)

// queueAlerts finds what an event should ring for. It must run before the sidebar takes the event,
// because it compares the new roster with the old. Sessions that were already at a prompt when the
// console opened do not ring. A held message rings through the relay's notice about it.
func (m *Model) queueAlerts(event api.Event) {
	if event.Roster != nil && m.sidebar.you != "" {
		for _, agent := range event.Roster.Agents {
			before, _ := m.sidebar.agent(agent.Name)
			if needsYou(agent) && (!needsYou(before) || !before.WaitingSince.Equal(agent.WaitingSince)) {
				m.alerts = append(m.alerts, "@"+agent.Name+" needs you")
			}
		}
	}
	for _, entry := range event.Messages {
		isForYou := entry.ByRecipient[m.sidebar.you] == api.Unread && entry.Purpose != api.PurposeProgress && !entry.FYI
		if isForYou || entry.Purpose == api.PurposeNotice && len(entry.To) == 0 {
			start := strings.Join(strings.Fields(fmt.Sprintf("%.*s", maxAlertText, entry.Text)), " ")
			if entry.Purpose != api.PurposeNotice {
				start = "@" + entry.From + ": " + start
			}
			m.alerts = append(m.alerts, start)
		}
	}
}

// needsYou reports whether one of your sessions waits at a prompt.
func needsYou(agent api.Agent) bool { return agent.Status == api.StatusWaiting && isYours(agent) }

// isYours is false for a session on a machine that has a person of its own to lead it.
func isYours(agent api.Agent) bool { return agent.Link == "" || agent.Supervised }

// TakeAlert returns one escaped line for all the queued alerts, and empties the queue. It returns ""
// if there are none, or if the last alert was less than minAlertInterval ago.
func (m *Model) TakeAlert() string {
	if len(m.alerts) == 0 || m.now().Sub(m.lastAlert) < minAlertInterval {
		return ""
	}
	text := m.alerts[0]
	if len(m.alerts) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(m.alerts)-1)
	}
	m.alerts = nil
	m.lastAlert = m.now()
	return printable.Line(text)
}

// WindowTitle returns one escaped line that counts what waits for the person.
func (m *Model) WindowTitle() string {
	var parts []string
	if waiting := m.sidebar.waiting(); len(waiting) == 1 {
		parts = append(parts, "@"+waiting[0].Name+" needs you")
	} else if len(waiting) > 1 {
		parts = append(parts, fmt.Sprint(len(waiting), " need you"))
	}
	if held := len(m.sidebar.held); held > 0 {
		parts = append(parts, fmt.Sprint(held, " to approve"))
	}
	if unread := m.sidebar.unreadTotal(); unread > 0 {
		parts = append(parts, fmt.Sprint(unread, " new"))
	}
	return printable.Line(strings.Join(append(parts, "relay"), " · "))
}

// nextTick returns how soon the passing of time changes what is shown, or 0 if it does not.
func (m *Model) nextTick() (next time.Duration) {
	if len(m.alerts) > 0 {
		return time.Second
	}
	for _, agent := range m.sidebar.agents {
		for _, since := range slices.DeleteFunc([]time.Time{agent.WaitingSince, agent.OwesSince}, time.Time.IsZero) {
			if m.now().Sub(since) < time.Minute {
				return time.Second
			}
			next = 15 * time.Second
		}
	}
	return next
}

package relay

import (
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/sys/printable"
)

// staleTurn is the age from which a finished turn is no news, as when the person has just asked to be told of them.
const staleTurn = time.Minute

// findFinished adds to due the sessions that have finished a turn and wait for their next. It takes,
// and returns updated, the end of the latest turn that has been paged, by session.
func findFinished(v roster.View, paged map[string]time.Time, due *pageBatch) map[string]time.Time {
	ends := map[string]time.Time{}
	for _, session := range v.LocalAgents() {
		if end, wasPaged := paged[session.ID]; wasPaged && time.Since(end) < staleTurn {
			ends[session.ID] = end
		}
		if len(session.Finished) == 0 || session.Status != api.StatusIdle {
			continue
		}
		end := session.Finished[len(session.Finished)-1].Ended
		if end.After(paged[session.ID]) && time.Since(end) < staleTurn {
			ends[session.ID] = end
			due.add(finishedEvent(session, end))
		}
	}
	return ends
}

func finishedEvent(session *roster.Agent, end time.Time) pageEvent {
	name := printable.Line(session.Name)
	return pageEvent{
		Kind: kindFinished, Title: "@" + name + " has finished", Time: end.UTC(), From: name, Pane: printable.Line(session.Pane),
		Text: "It has finished its turn in " + printable.Line(session.CurrentFolder()) + ".",
	}
}

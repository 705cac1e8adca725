package console

import (
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/screens"
)

// rightsMark is the word that follows the name of a session that asks no person before a command.
func (m *Model) rightsMark(agent api.Agent) string {
	if mark := screens.RightsMark(agent.Rights); mark != "" {
		return " " + m.styles.caution.Render(mark)
	}
	return ""
}

// describeRights says what a running session may do unasked, and is empty for anyone else.
func describeRights(agent api.Agent) string {
	if agent.Name == "" || agent.Kind == api.Person || agent.Status == api.StatusEnded || agent.Status == api.StatusOffline {
		return ""
	}
	switch agent.Rights {
	case api.Free:
		return "Free: it runs commands unasked, with no sandbox."
	case api.Judged:
		return "Auto: a model decides which commands it may run."
	case api.Confined:
		return "Confined: it asks first, or runs in a sandbox."
	}
	return "Mode unknown: as a recipient, it counts as free."
}

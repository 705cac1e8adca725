package console

import "agentrelay.invalid/relay/core/messaging"

// rightsMark is the word that follows the name of a session that asks no person before a command.
func (m *model) rightsMark(agent messaging.Agent) string {
	switch agent.Rights {
	case messaging.Free:
		return " " + m.styles.caution.Render("free")
	case messaging.Judged:
		return " " + m.styles.caution.Render("auto")
	}
	return ""
}

// describeRights says what a running session may do unasked, and is empty for anyone else.
func describeRights(agent messaging.Agent) string {
	if agent.Name == "" || agent.Kind == messaging.Person || agent.Status == "ended" || agent.Status == "offline" {
		return ""
	}
	switch agent.Rights {
	case messaging.Free:
		return "Free: it runs commands unasked, with no sandbox."
	case messaging.Judged:
		return "Auto: a model decides which commands it may run."
	case messaging.Confined:
		return "Confined: it asks first, or runs in a sandbox."
	}
	return "Mode unknown: as a recipient, it counts as free."
}

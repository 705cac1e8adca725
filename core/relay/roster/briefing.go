package roster

// IsBriefed reports whether the session's conversation has had the instructions.
func (m *Agent) IsBriefed() bool { return m.Briefed == m.memory() && m.Session != "" }

// memory names what the model remembers: a conversation, since it was last compacted.
func (m *Agent) memory() string { return m.Session + m.Compacted }

// NoteBriefed notes that the session's conversation has had the instructions.
func (r *Roster) NoteBriefed(session Agent) {
	if !session.IsBriefed() {
		_ = r.Edit(session.ID, func(m *Agent) { m.Briefed = session.memory() }) // at worst they are given again
	}
}

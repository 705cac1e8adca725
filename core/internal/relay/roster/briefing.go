package roster

// IsBriefed reports whether the session's conversation has had the instructions.
func (m *Member) IsBriefed() bool { return m.Briefed == m.memory() && m.Session != "" }

// memory names what the model remembers: a conversation, since it was last compacted.
func (m *Member) memory() string { return m.Session + m.Compacted }

// NoteBriefed notes that the session's conversation has had the instructions.
func (r *Roster) NoteBriefed(session Member) {
	if !session.IsBriefed() {
		_ = r.Edit(session.ID, func(m *Member) { m.Briefed = session.memory() }) // at worst they are given again
	}
}

package roster

// IsBriefed reports whether the session's conversation has had the instructions.
func (m *Member) IsBriefed() bool { return m.Briefed == m.Session && m.Session != "" }

// NoteBriefed notes that it now has.
func (r *Roster) NoteBriefed(session Member) {
	if !session.IsBriefed() {
		_ = r.Edit(session.ID, func(m *Member) { m.Briefed = session.Session }) // at worst they are given again
	}
}

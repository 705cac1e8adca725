package roster

// Expect notes that a message is kept for a session's resume, or for its role's next holder.
func (r *Roster) Expect(id string) error {
	return r.Edit(id, func(m *Agent) { m.Expected = m.IsSession() })
}

// PassOnKept gives a message that has just been kept to a role's next holder, if one runs already.
func (r *Roster) PassOnKept() {
	r.changing.Lock()
	defer r.changing.Unlock()
	r.passOnKept(r.current.Load())
}

package roster

import (
	"cmp"

	"agentrelay.invalid/relay/core/internal/checkout"
	"agentrelay.invalid/relay/core/internal/relay/refusal"
)

// Here returns the name of the one session in the worktree that holds a folder.
func (v View) Here(folder string) (string, error) {
	sessions := v.sessionsWhere(func(theirs string) bool { return checkout.SameWorktree(folder, theirs) })
	switch len(sessions) {
	case 0:
		return "", refusal.New(refusal.NotFound, "no_recipient", "`relay agents` shows where each session is.", "no session runs in %.200s", cmp.Or(checkout.Root(folder), folder))
	case 1:
		return sessions[0].Name, nil
	}
	return "", refusal.New(refusal.Conflict, "ambiguous_name", chooseFrom(sessions), "%d sessions run in this worktree", len(sessions))
}

// Colleagues returns the names of the other sessions of a session's repository that can be reached.
func (v View) Colleagues(of Member) (names []string) {
	for _, m := range v.sessionsWhere(func(theirs string) bool { return checkout.SameRepository(of.Place(), theirs) }) {
		if m.ID != of.ID && m.Unreachable.Cause == "" {
			names = append(names, m.Name)
		}
	}
	return names
}

func (v View) sessionsWhere(matches func(folder string) bool) []*Member {
	return v.where(func(m *Member) bool { return m.Live && m.Place() != "" && matches(m.Place()) })
}

// Place returns the folder that a session of this machine works in.
func (m *Member) Place() string { return cmp.Or(m.WorkDir, m.Folder) }

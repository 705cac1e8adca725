package roster

import (
	"cmp"
	"net/http"

	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Here returns the name of the one session in the worktree that holds a folder.
func (v View) Here(folder string) (string, error) {
	sessions := v.sessionsWhere(func(theirs string) bool { return git.SameWorktree(folder, theirs) })
	switch len(sessions) {
	case 0:
		return "", problem.Refuse(http.StatusNotFound, "no_recipient", "`relay agents` shows where each session is.", "no session runs in %.200s", cmp.Or(git.Root(folder), folder))
	case 1:
		return sessions[0].Name, nil
	}
	return "", problem.Refuse(http.StatusConflict, "ambiguous_name", chooseFrom(sessions), "%d sessions run in this worktree", len(sessions))
}

// Colleagues returns the names of the other sessions of a session's repository that can be reached.
func (v View) Colleagues(of Agent) (names []string) {
	for _, m := range v.sessionsWhere(func(theirs string) bool { return git.SameRepository(of.Place(), theirs) }) {
		if m.ID != of.ID && m.Unreachable.Cause == "" {
			names = append(names, m.Name)
		}
	}
	return names
}

func (v View) sessionsWhere(matches func(folder string) bool) []*Agent {
	return v.where(func(m *Agent) bool { return m.Live && m.Place() != "" && matches(m.Place()) })
}

// Place returns the folder that a session of this machine works in.
func (m *Agent) Place() string { return cmp.Or(m.WorkDir, m.Folder) }

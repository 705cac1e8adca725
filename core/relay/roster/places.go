package roster

import (
	"cmp"
	"net/http"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/sys/problem"
)

// NameInWorktree returns the name of the one session in the worktree that holds a folder.
func (v View) NameInWorktree(folder string) (string, error) {
	sessions := v.sessionsWhere(func(theirs string) bool { return git.SameWorktree(folder, theirs) })
	switch len(sessions) {
	case 0:
		return "", problem.Refuse(http.StatusNotFound, "no_recipient", "`relay agents` shows where each session is.", "no session runs in %.200s", cmp.Or(git.Root(folder), folder))
	case 1:
		return sessions[0].Name, nil
	}
	return "", problem.Refuse(http.StatusConflict, "ambiguous_name", chooseFrom(sessions), "%d sessions run in this worktree", len(sessions))
}

// GroupsFor says what the group addresses stand for in a message that the relay addresses itself:
// @repo is the other reachable sessions of the sender's repository, and @all is not allowed.
func (v View) GroupsFor(sender Agent) api.Groups {
	return v.groups(sender.CurrentFolder(), func(a *Agent) bool {
		return a.Live && a.CurrentFolder() != "" && a.ID != sender.ID && a.Unreachable.Cause == ""
	})
}

func (v View) groups(folder string, includes func(*Agent) bool) api.Groups {
	_, err := v.Addressed(api.Repository)
	groups := api.Groups{Folder: folder, RepoIsName: err == nil}
	for _, a := range v.where(includes) {
		groups.Sessions = append(groups.Sessions, api.GroupSession{ID: a.ID, Name: a.Name, Folder: a.CurrentFolder()})
	}
	return groups
}

func (v View) sessionsWhere(matches func(folder string) bool) []*Agent {
	return v.where(func(a *Agent) bool { return a.Live && a.CurrentFolder() != "" && matches(a.CurrentFolder()) })
}

// CurrentFolder returns the folder that a session of this machine works in.
func (a *Agent) CurrentFolder() string { return cmp.Or(a.WorkDir, a.Folder) }
